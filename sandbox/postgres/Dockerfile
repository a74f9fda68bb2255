# Debian's PostgreSQL, with the interface of the official image.
ARG BASE
FROM $BASE

ENV PG_MAJOR=17 \
    PGDATA=/var/lib/postgresql/data \
    LANG=en_US.utf8 \
    PATH=/usr/lib/postgresql/17/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# The JIT compiler is optional and a third of the image, which every sandbox host has to load.
RUN export DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8 \
 && groupadd --system --gid 999 postgres \
 && useradd --system --uid 999 --gid 999 --home-dir /var/lib/postgresql --shell /bin/bash postgres \
 && mkdir /etc/postgresql-common \
 && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.conf \
 && apt-get update \
 && apt-get install --yes --no-install-recommends "postgresql-$PG_MAJOR" locales \
 && localedef -i en_US -f UTF-8 en_US.UTF-8 \
 && echo "listen_addresses = '*'" >> "/usr/share/postgresql/$PG_MAJOR/postgresql.conf.sample" \
 && install -d -o postgres -g postgres -m 1777 "$PGDATA" /var/run/postgresql \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /usr/lib/postgresql/*/lib/llvmjit* /usr/lib/postgresql/*/lib/bitcode \
      /usr/lib/*/libLLVM* /usr/lib/*/libz3* /usr/share/i18n /usr/share/doc /usr/share/man /usr/share/locale

COPY entrypoint.py /usr/local/bin/entrypoint.py
RUN chmod 0755 /usr/local/bin/entrypoint.py

VOLUME /var/lib/postgresql/data
EXPOSE 5432
STOPSIGNAL SIGINT
ENTRYPOINT ["/usr/local/bin/entrypoint.py"]
CMD ["postgres"]

ARG BASE
FROM ${BASE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-psycopg python3-yaml \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /usr/src/app
COPY *.py schema.sql marquez_standin/
# A checkout made under a strict umask would otherwise be unreadable to the container's user.
RUN chmod -R a+rX marquez_standin
EXPOSE 5000 5001
ENTRYPOINT ["python3", "-m", "marquez_standin"]

---
server:
  applicationConnectors:
    - type: http
      port: ${API_PORT}
  adminConnectors:
    - type: http
      port: ${ADMIN_PORT:-5001}
db:
  driverClass: org.postgresql.Driver
  url: jdbc:postgresql://${DB_HOST}:${DB_PORT:-5432}/marquez
  user: marquez
  # Each part is one rule of substitution. stack.py has the password that this must come to.
  password: "${X} $${X} \x24{X} ${UNSET} ${NESTED} ${ESCAPED} $$X"
migrateOnStartup: true
search:
  enabled: false

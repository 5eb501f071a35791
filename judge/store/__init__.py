"""The database: tables, migrations and the queries on them. Only the service calls it."""

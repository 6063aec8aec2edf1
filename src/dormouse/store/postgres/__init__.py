"""The store on PostgreSQL. Each user's lies in a schema of its own, so no query can reach another's."""

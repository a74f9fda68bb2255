"""What several roles have in common, such as producers, connections and databases. Nothing here imports a role."""

"""For the authors of games and agents: loading their code, and naming their mistakes."""

"""Tables and scripts for pyWitness and R, and tables of lineups from elsewhere."""

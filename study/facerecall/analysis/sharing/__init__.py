"""What leaves the lab: a design, and open data. Each is made from a list of what may."""

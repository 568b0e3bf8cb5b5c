"""GCN, GAT, ARMA, APPNP and H-GCN on the graphnas engine."""

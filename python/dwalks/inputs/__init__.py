"""Files and objects in; graphs, labels and seed sets out."""

"""What subnetworks mark. An outcome defines its contrasts, its predictor and its metrics."""

"""Chen's explainable deep neural network. Only these modules import torch."""

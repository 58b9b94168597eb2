"""The parts of KernelStack: ridge views with leave-out scores, and the network that joins them."""

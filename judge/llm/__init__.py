"""Calls to models: one provider interface, one retry layer, one pace for each model."""

"""LLM-as-judge grading, calibrated to your own experts."""

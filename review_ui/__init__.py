"""The review app: Streamlit pages over the HTTP client."""

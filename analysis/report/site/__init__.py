"""The HTML site and the PDF, built by Quarto."""

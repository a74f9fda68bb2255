"""The part of Lineage Stack that runs on hosts. Every Airflow task imports this file, so it imports nothing."""

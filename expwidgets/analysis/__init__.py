"""What users ask of a model: reasons, comparisons, audits, reports and score cards."""

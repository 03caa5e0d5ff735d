"""Speech to text. Neither audio nor text is stored or logged."""

import os

# ONNX Runtime, which runs the voice detector, reports to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

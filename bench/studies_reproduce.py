"""How long `reproduce` takes, and how near simulation comes to the paper's eq. 15."""

import tempfile
import time

from ssslms.flows.reproduce import reproduce

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        figures = reproduce(output=folder).to_json()["figures"]
        print(f"reproduce: {time.perf_counter() - start:.0f} s (target: under 180)")
    print("   mu  simulated   eq. 15    gap (dB; target: at most 0.3 for mu <= 0.003)")
    for point in figures["3"]["steps"]:
        simulated, predicted = point["simulated_db"], point["eq_15_db"]
        print(f"{point['mu']:5} {simulated:10.2f} {predicted:8.2f} {simulated - predicted:6.2f}")

"""Times torch.fft on the GPU. Run it plainly for cuFFT's times, and under `whitecap run` for Whitecap's."""

import statistics

import torch  # type: ignore[import-not-found, unused-ignore]

# The batch, then the shape: about 512 MiB of complex64 each.
CASES = [(32, 128, 128, 128), (4, 256, 256, 256), (1, 400, 400, 400), (528416, 127), (66510, 1009), (6706, 10007)]
SAMPLES = 21


def median_microseconds(shape: tuple[int, ...]) -> float:
    x = torch.randn(shape, dtype=torch.complex64, device="cuda")
    axes = tuple(range(1, len(shape)))
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    for event in events:
        torch.fft.fftn(x, dim=axes)
        event.record()
    torch.cuda.synchronize()
    return 1000 * float(
        statistics.median(start.elapsed_time(end) for start, end in zip(events, events[1:], strict=False))
    )


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
    for case in CASES:
        print(f"{'x'.join(map(str, case[1:])):>12}  batch {case[0]:>6}  {median_microseconds(case):6.0f} us")

from benchmarks.simulations import sprt_errors


def test_sprt_errs_rarely():
    assert max(sprt_errors(0, 100, trials=100)) <= 0.1

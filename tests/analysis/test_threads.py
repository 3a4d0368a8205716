from threadpoolctl import threadpool_info, threadpool_limits

from analysis.threads import one_blas_thread, side_by_side


def fewest_threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_the_callers_threads_come_back_when_the_last_frame_is_done():
    with threadpool_limits(2):
        with one_blas_thread:
            with one_blas_thread:
                pass
            assert fewest_threads() == 1
        assert fewest_threads() == 2


def test_frames_on_other_threads_have_one_thread_each_too():
    with threadpool_limits(2):
        assert list(side_by_side(lambda _: fewest_threads(), range(4))) == [1] * 4
        assert fewest_threads() == 2

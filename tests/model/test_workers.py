import pytest

from dwalks.model.workers import working
from dwalks.options import Options


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_work_may_share_out_more_work_and_keeps_its_order(threads):
    with working(Options(threads=threads)) as workers:
        table = workers.each(lambda row: workers.each(lambda at: row * at, range(7)), range(9))
    assert table == [[row * at for at in range(7)] for row in range(9)]


def test_an_error_reaches_the_caller_from_any_depth():
    with working(Options(threads=2)) as workers, pytest.raises(ZeroDivisionError):
        workers.each(lambda row: workers.each(lambda at: 1 / (row - at), range(4)), range(3, 9))

import io
import pickle

from cutcard.core import Setup
from cutcard.match.spec import MatchSpec, Terms


def test_its_id_may_be_worked_out_while_it_is_being_pickled():
    """As happens when a thread sends it to a worker."""
    spec = MatchSpec(Terms("highlow", 1, Setup(2, 1, 10, {})), "deal", ())

    class Interrupted(pickle.Pickler):
        def reducer_override(self, thing):
            if isinstance(thing, Setup):
                assert spec.id
            return NotImplemented

    file = io.BytesIO()
    Interrupted(file).dump(spec)
    assert pickle.loads(file.getvalue()).id == spec.id

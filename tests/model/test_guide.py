from applier.model.guide import Guide

GUIDE = Guide([[1, 2, 3, 0], [1, 4, 0], [1, 2, 3, 5, 0]], [0, 1, 2], trust=0.5)


def test_forks_are_where_others_leave_the_best():
    assert (GUIDE.forks(GUIDE.root, 0), GUIDE.forks((0, 2), 2), GUIDE.forks((1,), 2)) == ([1, 3], [3], [])


def test_children_keep_the_order_of_cost():
    assert GUIDE.children(GUIDE.root, 1) == {2: (0, 2), 4: (1,)}


def test_a_branch_costs_what_its_best_reading_does():
    assert GUIDE.score((1, 2), -4) == -3

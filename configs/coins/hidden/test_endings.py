"""These tests are in Python, and call each student's Java in the sandbox."""


def move_in(student, coins):
    agent = student.make("coins.Agent", 0)  # the student's subclass, whatever it is called
    move = agent.choose(student.call("coins.Row", coins))
    return move.end, move.count


def test_it_takes_the_last_two_coins(student):
    assert move_in(student, [3, 4])[1] == 2


def test_it_takes_a_big_coin_that_is_in_reach(student):
    assert move_in(student, [1, 1, 1, 9, 1]) == ("RIGHT", 2)

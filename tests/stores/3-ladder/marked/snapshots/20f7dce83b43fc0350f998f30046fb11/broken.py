def make_bet(:

from cutcard.sdk import BlackjackPlayer


class Nothing(BlackjackPlayer):
    pass

// A place in a match, and what is on the table there. It knows nothing of the page.
"use strict";

class Timeline {
  constructor(match) {
    this.match = match;
    this.round = 0; // an index into the rounds
    this.step = 0; // and one into that round's frames
    this.moments = match.rounds.flatMap(({ frames }, round) => frames.map((frame, step) => ({ round, step, frame })));
    this.expulsions = this.moments.filter(({ frame }) => frame.ruling === "expulsion");
    this.substitutions = this.moments.filter(({ frame }) => frame.ruling === "substitution");
  }

  // An index into the moments.
  get position() {
    return this.match.rounds.slice(0, this.round).reduce((sum, { frames }) => sum + frames.length, this.step);
  }

  hasReached({ round, step }) {
    return round < this.round || (round === this.round && step <= this.step);
  }

  get number() {
    return this.match.rounds[this.round].number;
  }

  get framesSoFar() {
    return this.match.rounds[this.round].frames.slice(0, this.step + 1);
  }

  get isRoundOver() {
    return this.step === this.match.rounds[this.round].frames.length - 1;
  }

  get isLastRound() {
    return this.round === this.match.rounds.length - 1;
  }

  get isOver() {
    return this.isLastRound && this.isRoundOver;
  }

  go(round, step) {
    const clamp = (index, list) => Math.min(Math.max(index, 0), list.length - 1);
    this.round = clamp(round, this.match.rounds);
    this.step = clamp(step, this.match.rounds[this.round].frames);
  }

  forward() {
    if (this.isRoundOver && !this.isLastRound) this.go(this.round + 1, 0);
    else this.go(this.round, this.step + 1);
  }

  back() {
    if (this.step === 0 && this.round > 0) this.go(this.round - 1, Infinity);
    else this.go(this.round, this.step - 1);
  }

  // At its first expulsion if it has one, and otherwise with all its cards down.
  openRound(round) {
    this.go(round, this.expulsions.find((each) => each.round === round)?.step ?? Infinity);
  }

  isExpelled(seat) {
    return this.expulsions.some((each) => each.frame.seat === seat && this.hasReached(each));
  }

  score(seat) {
    if (this.isOver || this.isExpelled(seat)) return this.match.seats[seat - 1].score;
    return this.match.rounds[this.isRoundOver ? this.round : this.round - 1]?.scores[seat - 1] ?? 0;
  }

  // By seat, with 0 for the middle. Each frame replaces only the places that it shows.
  get things() {
    return Object.assign({}, ...this.framesSoFar.map((frame) => frame.show));
  }
}

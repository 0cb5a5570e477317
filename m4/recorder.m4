dnl What kwork-record needs.

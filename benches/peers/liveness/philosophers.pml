/* As philosophers.csp. */
#define LOW (_pid == N - 1 -> 0 : _pid)
#define HIGH (_pid == N - 1 -> _pid : _pid + 1)
bool held[N];
byte eating;
bool first_eats;

active [N] proctype philosopher() {
  do
  :: d_step { !held[LOW] -> held[LOW] = true };
     d_step { !held[HIGH] -> held[HIGH] = true; eating++; first_eats = first_eats || _pid == 0 };
     d_step { held[HIGH] = false; eating--; first_eats = first_eats && _pid != 0 };
     held[LOW] = false
  od
}

ltl unstarved { [] <> first_eats }
ltl meals { [] <> (eating > 0) }

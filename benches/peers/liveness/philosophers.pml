/* As philosophers.csp. */
#define LOW (_pid == N - 1 -> 0 : _pid)
#define HIGH (_pid == N - 1 -> _pid : _pid + 1)
bool held[N];
byte eating;

active [N] proctype philosopher() {
  do
  :: d_step { !held[LOW] -> held[LOW] = true };
     d_step { !held[HIGH] -> held[HIGH] = true; eating++ };
     d_step { held[HIGH] = false; eating-- };
     held[LOW] = false
  od
}

ltl meals { [] <> (eating > 0) }

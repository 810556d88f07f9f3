/* As filter.csp. Each test of a shared variable is one step. */
byte level[N], victim[N];
bool inside;

active [N] proctype thread() {
  byte l = 1, k;
  do
  :: d_step { l == N -> inside = inside || _pid == 0 };
     d_step { level[_pid] = 0; l = 1; inside = inside && _pid != 0 }
  :: d_step { l < N -> level[_pid] = l };
     d_step { victim[l] = _pid; k = (_pid == 0) };
     do
     :: atomic { level[k] < l -> k = k + 1 + (k + 1 == _pid); if :: k == N -> k = 0; l++; break :: else fi }
     :: level[k] >= l ->
        atomic { if :: victim[l] == _pid :: else -> k = 0; l++; break fi }
     od
  od
}

ltl unstarved { [] <> inside }

//! The constants that trade one cost against another. None of them can change a verdict. Limits that a user can run
//! into stand beside the errors that report them.
//!
//! Work is counted, never timed, so that a check takes the same course on every machine.

// Evaluation

/// The steps that remembering a function's results may lose, each time it is tried, before it is switched off.
pub(crate) const MEMO_CREDIT: i64 = 256;
/// What looking up a remembered result costs, in steps.
pub(crate) const MEMO_LOOKUP_STEPS: u64 = 2;
/// The most credit that one remembered result earns, so that it cannot pay for a long run of fruitless lookups.
pub(crate) const MEMO_MAX_SAVING: u64 = 256;
/// A set that is not stored yet is part of the key of a remembered result only up to this size.
pub(crate) const MEMO_KEY_MEMBERS: usize = 32;
/// All remembered results are forgotten when they hold about this many words.
pub(crate) const MEMO_WORDS: usize = 1 << 23;
/// Sets of integers up to this size are always listed.
pub(crate) const LISTED_INTEGERS: u64 = 256;
/// A set in a state is listed up to this size. A larger one is known by its shape, so one state may get two names.
pub(crate) const LISTED_IN_STATES: u64 = 1 << 12;
/// A map up to this size is simply copied when it is updated.
pub(crate) const COPIED_MAP_SIZE: usize = 64;
/// A function with this many clauses gets an index. Fewer are tried in turn.
pub(crate) const INDEXED_CLAUSES: usize = 8;
/// How far into an expression the analyses of cost and strictness look.
pub(crate) const ANALYSIS_DEPTH: usize = 5;
/// An operand with the same operator is taken apart if it has no more operands than this.
pub(crate) const FLATTENED_OPERANDS: usize = 64;
/// Deeper than so many nested choices, only small offers are merged outwards, which avoids quadratic time.
pub(crate) const MERGED_CHOICE_DEPTH: usize = 8;
/// How many items of a sequence are made or copied ahead of need.
pub(crate) const SEQUENCE_BATCH: usize = 128;
/// Counting a sequence notes the remaining length at one run in so many, so that counting its tail is quick.
pub(crate) const LENGTH_NOTE_INTERVAL: usize = 16;
/// How many items of a slice are copied when its first is needed.
pub(crate) const SLICE_FIRST_ITEMS: usize = 4;
/// An input of more values than this stays a pattern until its events are asked for.
pub(crate) const WIDE_INPUT: u64 = 256;
/// How many definitions in a row may each just call the next, and still be unfolded.
pub(crate) const UNFOLDED_ALIASES: usize = 8;
/// A state that is reached through another definition is unfolded only if it takes no more steps than this. Many calls
/// may lead to it, and as a term it is evaluated once for all of them.
pub(crate) const ALIASED_STEPS: u64 = 128;
/// An input with sets or later outputs stays a pattern only if it has one in this many of the events with its start.
pub(crate) const SPARSEST_INPUT: u64 = 16;
/// How many maps of sets of pairs are kept. One with no more entries than this is simply made again.
pub(crate) const KEPT_MAPS: usize = 16;
/// An index of fewer slots grows fourfold, since filling it again costs more than its spare room does.
pub(crate) const FEW_SLOTS: usize = 1 << 21;

// Compression

/// The passes over a table that minimising will spend on its normal form, which may be exponentially large.
pub(crate) const NORMAL_PASSES: usize = 32;
/// The passes that diamond elimination may take. Rows can grow quadratically, and τ steps are then cheaper.
pub(crate) const DIAMOND_PASSES: usize = 32;
/// The passes that branching bisimulation may take. Only a τ-chain that splits state by state needs more.
pub(crate) const BRANCHING_PASSES: usize = 32;
/// The passes that adding the weak transitions of a table may take.
pub(crate) const WEAK_PASSES: usize = 8;
/// Strong bisimulation of more states than this starts with passes of fingerprints.
pub(crate) const FINGERPRINT_STATES: usize = 32;
/// That needs this many transitions a state. With fewer, exact refinement alone is quicker.
pub(crate) const FINGERPRINT_DEGREE: usize = 3;
/// Those passes go on while each adds more than one class for so many that there were.
pub(crate) const FINGERPRINT_PROGRESS: usize = 8;
/// The states that a thread takes at once in such a pass.
pub(crate) const FINGERPRINT_CHUNK: usize = 1 << 12;
/// In the first round, a compression that a script names is dropped if its argument has more states and transitions.
pub(crate) const FIRST_ARGUMENT: u64 = 1 << 16;
/// The factor by which that limit grows from round to round.
pub(crate) const ARGUMENT_GROWTH: u64 = 4;
/// The passes over an argument of the largest size that making a normal form may take before it is dropped.
pub(crate) const COMPRESSING_PASSES: u64 = 16;
/// The limit on an argument is divided by this for each compression in the longest chain of dropped ones within it.
pub(crate) const RETRY_DIVISOR: u64 = 4;
/// It is not retried if the tables of its components are this many times as large as its own may be.
pub(crate) const RETRY_COMPONENTS: usize = 8;
/// The work on minimising an argument piece by piece, for each state and transition that its table may have.
pub(crate) const COMPOSING_PASSES: usize = 4;
/// On a large system, exact refinement costs about this many passes even when it has little to split.
pub(crate) const SLOW_PASSES: usize = 12;

// Compilation

/// A new machine is tabulated up to this many states. The rest waits until a search reaches it.
pub(crate) const EAGER_STATES: usize = 1 << 12;
/// The most work that goes into tabulating a new machine.
pub(crate) const EAGER_WORK: u64 = 1 << 21;
/// The part of that work which goes into finding out whether a switch over networks is small enough to be one leaf.
pub(crate) const PROBE_WORK: u64 = EAGER_WORK / 8;
/// A machine whose rows have all but stopped finding new states may have this many times the usual rows before any search.
pub(crate) const CLOSING_FACTOR: usize = 8;
/// The work that narrowing one leaf may take, apart from what its wide inputs earn.
pub(crate) const NARROWING_WORK: u64 = EAGER_WORK / 2;
/// So many transitions that narrowing has not had to list earn it one more unit of work.
pub(crate) const UNLISTED_PER_WORK: u64 = 8;
/// The most work that one leaf can earn in that way.
pub(crate) const MAX_NARROWING_CREDIT: u64 = 1 << 25;
/// The work after which a leaf is first truncated for a search. Each new start has four times as much.
pub(crate) const FIRST_TRUNCATION: u64 = 1 << 16;
/// How often narrowing starts, each time without the leaves that proved too large.
pub(crate) const NARROWING_ATTEMPTS: usize = 3;
/// The states of a large leaf are known by their calls while at most one call in this many equals another.
pub(crate) const STATES_PER_MERGE: usize = 8;
/// The most states of a part of a network that is explored to bound a growing leaf within it.
pub(crate) const BOUNDING_STATES: usize = 1 << 18;
/// How many switching operators and prefixes are looked through for a network.
pub(crate) const MAX_SWITCHES: usize = 64;
/// How deeply switching operators may nest in a network. Below that a process is stepped as a term.
pub(crate) const MAX_SWITCH_DEPTH: usize = 12;
/// How many operands a switching operator in a network may have.
pub(crate) const MAX_OPERANDS: usize = 16;
/// An operator may always multiply its operands' rules up to this many.
pub(crate) const MANY_RULES: usize = 1 << 17;
/// Beyond `MANY_RULES`, an operator may multiply its operands' rules by this factor.
pub(crate) const MAX_RULE_GROWTH: usize = 32;
/// The most values of a field that several leaves share.
pub(crate) const GROUP_VALUES: usize = 256;
/// The most transitions of a shared field, summed over its values.
pub(crate) const GROUP_TRANSITIONS: usize = 1 << 13;
/// The least room that the field of a growing leaf has.
pub(crate) const SPARE_BITS: u32 = 3;
/// The work that a row counts as when another system has already paid for it.
pub(crate) const LEAST_ROW_WORK: u64 = 16;
/// A table of moves is always stored densely if it then has at most this many cells.
pub(crate) const SMALL_TABLE: usize = 1 << 19;
/// A larger table is stored densely if it then has at most this many cells for each transition.
pub(crate) const CELLS_PER_TRANSITION: usize = 24;
/// A network is tabulated in batches of states that have about this many words of moves.
pub(crate) const BATCH_MOVES: usize = 1 << 16;
/// A batch that is made ahead of need has one state for this much of the work that is left.
pub(crate) const BATCHED_ROW_WORK: u64 = 16;
/// The states of such a batch that one thread takes at a time.
pub(crate) const CHUNK_STATES: usize = 1 << 9;
/// The generator follows the τ rules of a `chase` only if their tables have at most this many cells.
pub(crate) const CHASED_CELLS: usize = 1 << 24;
/// Each thread remembers where runs of those rules ended, in about this many words.
pub(crate) const CHASED_MEMO_WORDS: usize = 1 << 18;
/// With at least this many fields that drive no rule, the generator reads those only when a rule asks for them.
pub(crate) const IDLE_FIELDS: usize = 8;
/// A leaf whose first state has more targets than this for one event does not drive the rules of that event.
pub(crate) const WIDE_CHOICE: usize = 64;
/// Past this many menus, those of the masked generator no longer stay in the processor's cache.
pub(crate) const MAX_MENUS: usize = 1 << 14;
/// Up to this many lookups are made for every lane, so that the processor predicts the loop over them.
pub(crate) const EVEN_LOOKUPS: usize = 2;
/// The rows of a large machine are made in batches of about this much work.
pub(crate) const ROW_BATCH_WORK: u64 = 1 << 10;
/// A leaf that nothing holds back is tabulated ahead of its search by this many times the work so far, up to a limit.
pub(crate) const ONWARD_FACTOR: u64 = 3;
pub(crate) const MOST_ONWARD_WORK: u64 = 1 << 23;
/// The most work of a row that is quick to make.
pub(crate) const QUICK_ROW_WORK: u64 = 16;

// Specifications and search

/// A new specification is normalised for this much work, for each state that a new machine may tabulate.
pub(crate) const EAGER_NORMALISING_WORK: u64 = 8;
/// For this many transitions searched, one unit of work goes to rows and nodes that are not needed yet.
pub(crate) const TRANSITIONS_PER_SPECULATION: u64 = 32;
/// One more unit goes to them for each transition, up to this factor on the work of the nodes that were needed.
pub(crate) const SPECULATION_FACTOR: u64 = 8;
/// How many visits to states and transitions, while normalising, make one unit of the compiler's work.
pub(crate) const VISITS_PER_WORK: usize = 8;
/// Nodes of a normal form are expanded in batches that have about this many states in all.
pub(crate) const BATCH_MEMBERS: usize = 1 << 14;
/// A batch with fewer is not worth waking another thread for.
pub(crate) const SHARED_MEMBERS: usize = 1 << 10;
/// The most nodes that are expanded together ahead of a search.
pub(crate) const SPECULATED_NODES: usize = 1 << 11;
/// How often normalising visits each row even when nodes do not overlap.
pub(crate) const NORMALISING_PASSES: usize = 3;
/// So many visits beyond those passes pay for a unit of work on tabulating the whole specification.
pub(crate) const REVISITS_PER_WORK: usize = 2;
/// A fully tabulated specification of no more than this size is minimised at once.
pub(crate) const SMALL_SPECIFICATION: usize = 1 << 16;
/// How many pairs of a specification node and a rule are worked out in advance. Later nodes look their events up.
pub(crate) const DENSE_PAIRS: usize = 1 << 19;
/// Divergence is first looked for when a search has this many states.
pub(crate) const FIRST_CYCLE_CHECK: u64 = 1 << 8;
/// Divergence is looked for again each time the states have grown by this factor, and at the end.
pub(crate) const CYCLE_CHECK_GROWTH: u64 = 8;
/// A search that needs no new nodes still works ahead on the specification, after this many transitions.
pub(crate) const SPECULATION_INTERVAL: u64 = 1 << 16;
/// The moves that may be looked at to show the inside of the leaves in one counterexample.
pub(crate) const UNFOLDING_MOVES: usize = 1 << 18;
/// An explanation lists the events of an input up to this width. Of a wider one it may list only those that can occur.
pub(crate) const SHOWN_INPUT: u64 = 1 << 16;
/// The moves that looking inside one leaf counts as.
pub(crate) const UNFOLDING_LEAF_MOVES: usize = 1 << 10;
/// A process that has an evaluation error is checked once more by plain search, up to this many states.
pub(crate) const RECHECK_STATES: u64 = 1 << 22;

/// Once a search of pairs has met a choice, it gets this many times the work of the searches against the normal form.
pub(crate) const PAIRS_SHARE: u64 = 3;
/// The most τ moves that a search of pairs follows to find a stable state.
pub(crate) const PAIRS_TAUS: usize = 1 << 12;
/// For how many witnesses each thread remembers that state.
pub(crate) const SETTLED_WITNESSES: usize = 1 << 14;
/// The instalment of decision diagrams that put one state into a node for each unit of work. It goes with that rate, and
/// equals the compiler's work where the two are equally quick.
pub(crate) const DIAGRAMS_INSTALMENT: f64 = (1 << 21) as f64;
/// The largest such instalment: eight times the compiler's work.
pub(crate) const DIAGRAMS_LEAD: u64 = 1 << 19;
/// Minimising a large table costs about as much as this many passes of normalising over it.
pub(crate) const MINIMISING_PASSES: usize = 5;
/// The walk that starts a search for coverage ends when it has gone this many times as far as it had when it last found something.
pub(crate) const COVERAGE_PATIENCE: usize = 4;
/// Unless the limits say how many states a search for coverage may have, it stops when those take this many words.
pub(crate) const COVERAGE_WORDS: u64 = 1 << 25;

// The portfolio

/// The work that plain search does alone, so that small models keep their counts and shallow faults short traces.
pub(crate) const PLAIN_OPENING: u64 = 1 << 22;
/// The least that it does alone, however fast its levels grow.
pub(crate) const SHORT_OPENING: u64 = 1 << 18;
/// Its opening is cut short only if the logarithm of the number of ways to combine the leaves' states is above this.
pub(crate) const VAST_BREADTH: f64 = 48.0 * std::f64::consts::LN_2;
/// The work of the first attempt before any other starts.
pub(crate) const FIRST_ATTEMPT_WORK: u64 = 1 << 23;
/// A round starts when an attempt has had this much work for every four states and transitions that an argument may have.
/// There is a figure for each prospect that the best attempt can have, from poor to very good.
pub(crate) const ROUND_DELAYS: [u64; 4] = [1, 8, 32, 64];
/// Beside a later attempt, the work of the first is divided by this unless one of its techniques is ahead.
pub(crate) const SUPERSEDED_DIVISOR: u64 = 2;
/// The work of a later attempt that has dropped a compression is divided by this, while only the first is far ahead.
pub(crate) const OUTRUN_DIVISOR: u64 = 4;
/// An attempt with every compression gets this many times the work of one that has dropped some.
pub(crate) const AS_WRITTEN_FACTOR: u64 = 8;
/// The same, while a technique of the first attempt is far ahead.
pub(crate) const AS_WRITTEN_BESIDE_LEADER: u64 = 2;
/// An unproven technique gets its share this many times over at first, so that a quick win comes soon.
pub(crate) const EARLY_FACTOR: u64 = 8;
/// That lasts for this much of its work, for each unit of its share.
pub(crate) const EARLY_WORK: u64 = 1 << 21;
/// The least work in one turn of a technique.
pub(crate) const LEAST_TURN: u64 = 1 << 16;
/// A turn that is worked out ahead has the work of those before it, divided by this.
pub(crate) const TURN_DIVISOR: u64 = 8;
/// How many such turns are kept ready.
pub(crate) const TURNS_AHEAD: usize = 4;
/// A technique's work for each hundred of plain search's, while it has shown nothing.
pub(crate) const TRIAL_SHARE: u64 = 2;
/// The same for saturation, which wins most often.
pub(crate) const SYMBOLIC_SHARE: u64 = 3 * TRIAL_SHARE;
/// The same for those that seldom win, and then win quickly.
pub(crate) const SLIGHT_SHARE: u64 = 1;
/// The same for one that soon ends, and that others wait for.
pub(crate) const PREPARING_SHARE: u64 = 5 * TRIAL_SHARE;
/// The share of a technique that has only just started and is likely to pay, such as saturation while it compares orders.
pub(crate) const STARTING_SHARE: u64 = 200;
/// The share of a technique that is ahead of plain search.
pub(crate) const LEAD_SHARE: u64 = 800;
/// The share of one so far ahead that plain search is worth keeping only for a shallow fault.
pub(crate) const LONG_LEAD_SHARE: u64 = 3200;
/// The share of a technique that is ahead, while another is that far ahead.
pub(crate) const BEHIND_LONG_LEAD: u64 = 300;
/// The factor on a trial's share while another technique leads, which keeps its part of the whole work.
pub(crate) const BESIDE_LEADER: u64 = 1 + LEAD_SHARE / 100;
/// The share of the search of a minimised network while another technique leads. It may be hopeless, so it yields.
pub(crate) const RESIDUE_BESIDE_LEADER: u64 = 100;
/// The factor on a trial's share once minimising has shown that the network is vast.
pub(crate) const BESIDE_VAST_RESIDUE: u64 = 64;
/// A trial gets the factors for a minimised network only until it has done this much work.
pub(crate) const PATIENCE: u64 = 1 << 24;
/// One unit of the compiler's work, in the units of the portfolio.
pub(crate) const COMPILER_WORK: u64 = 8;
/// The work of a level of a search, however small.
pub(crate) const LEVEL_WORK: u64 = 32;

// Techniques

/// The work on tabulating the leaves in full for a forced reduction. Leaves that need more are left to plain search.
pub(crate) const FORCED_TABULATION: u64 = 1 << 27;
/// That tabulation starts as if plain search had already done this much work.
pub(crate) const FORCED_HEAD_START: u64 = 1 << 14;
/// Under the default, up to this much of that tabulation has a large share, if plain search seems hopeless.
pub(crate) const EAGER_TABULATION: u64 = 1 << 24;
/// It seems so if going twice as deep is projected to take this many times its work so far.
pub(crate) const HOPELESS_GROWTH: u64 = 16;
/// Saturation has a large share while it compares orders, up to this much work.
pub(crate) const COMPARING_WORK: u64 = 3 << 23;
/// The work that a proof of confluence may take, in a check of determinism.
pub(crate) const CONFLUENCE_WORK: u64 = 1 << 24;
/// When minimisation is forced, a specification starts with this many instalments of work.
pub(crate) const FORCED_INSTALMENTS: u64 = 1 << 10;
/// Minimising a specification gets an instalment of work each time the compiler has done this much.
pub(crate) const INSTALMENT_INTERVAL: u64 = 1 << 13;
/// That instalment, which is an eighth of the compiler's work.
pub(crate) const MINIMISING_TRIAL: u64 = 1 << 13;
/// The instalment once minimising has paid: twice the compiler's work.
pub(crate) const MINIMISING_LEAD: u64 = 1 << 17;
/// The logarithm of the shrinking of a specification that counts as having paid.
pub(crate) const TELLING_GAIN: f64 = 1.0;
/// The logarithm of the least shrinking of a network that is worth having.
pub(crate) const WORTHWHILE_GAIN: f64 = std::f64::consts::LN_2;
/// The same, to be worth a second search. The states that are reached shrink by less than the tables do.
pub(crate) const SEARCHED_GAIN: f64 = 1.5 * WORTHWHILE_GAIN;
/// The logarithm of a shrinking which shows that the network is vast.
pub(crate) const VAST_GAIN: f64 = 6.0 * WORTHWHILE_GAIN;
/// How many times faster than plain search saturation must be finding states, to count as ahead.
pub(crate) const SYMBOLIC_AHEAD: f64 = 3.0;
/// The same once it has been ahead, or where minimising has shown that the network is vast.
pub(crate) const SYMBOLIC_STILL_AHEAD: f64 = 1.5;
/// The same, to count as far ahead.
pub(crate) const SYMBOLIC_FAR_AHEAD: f64 = 16.0;
/// Confluence is used only if at least this share of sampled states has a confluent move.
pub(crate) const CONFLUENT_SHARE: f64 = 0.3;
/// Once such a sample is good, the proof gets the share of a technique that is starting, for turns of up to this much work.
pub(crate) const QUICK_PROOF_WORK: u64 = 1 << 23;
/// The most steps of the walk that samples those states.
pub(crate) const SAMPLE_STEPS: u64 = 1 << 10;
/// The most work of that walk.
pub(crate) const SAMPLE_WORK: u64 = 1 << 17;
/// The most parts that are tested for being implied by the rest of their rules. Each costs a pass over the network.
pub(crate) const GUARDS: usize = 8;
/// A rule with more parts is not used to prove that two leaf states never occur together.
pub(crate) const EXCLUSION_PARTS: usize = 8;
/// Two leaves with more pairs of states are not compared in that proof.
pub(crate) const EXCLUSION_PAIRS: usize = 1 << 30;
/// The work of looking up a state in depth-first search, apart from its words.
pub(crate) const VISIT_WORK: usize = 6;
/// The work that plain search does before a guided search starts.
pub(crate) const BEAM_OPENING: u64 = 1 << 23;
/// The factor by which the beam of a guided search widens when it runs out.
pub(crate) const BEAM_GROWTH: usize = 4;
/// The levels that a beam goes on for, beyond one for each state of its width.
pub(crate) const BEAM_DEPTH: usize = 1 << 8;
/// It goes on for this many more for each leaf.
pub(crate) const BEAM_DEPTH_PER_LEAF: usize = 8;
/// The work of testing one state against an antichain, apart from comparing sets.
pub(crate) const SUBSUMPTION_WORK: usize = 24;
/// A normal form with fewer nodes is cheap to make in full, so antichains are not tried.
pub(crate) const FEW_NODES: usize = 1 << 10;
/// However many states they skip, antichains rest while they have had this many times the work of plain search.
pub(crate) const ANTICHAIN_FACTOR: u64 = 2;
/// The work that antichains may always do before they have to save any.
pub(crate) const ANTICHAIN_TRIAL_WORK: u64 = 1 << 19;
/// How many neighbours compositional minimisation tries to merge each new component with.
pub(crate) const NEIGHBOURS: usize = 3;
/// The first cap on the states and transitions of two merged components.
pub(crate) const FIRST_CAP: usize = 1 << 12;
/// The factor by which that cap grows when nothing more fits.
pub(crate) const CAP_GROWTH: usize = 4;
/// Past this cap, searching what is left of the network is cheaper than minimising it.
pub(crate) const LAST_CAP: usize = 1 << 26;
/// The work of minimising a component, for each state and transition.
pub(crate) const MINIMISE_WORK: usize = 24;
/// The memory for minimising a component, for each state and transition.
pub(crate) const MINIMISE_BYTES: usize = 64;
/// A rule with more parts says little about which of them should be merged.
pub(crate) const CLOSE_PARTS: usize = 8;
/// In ordering a decision diagram's levels, the weight of a rule that changes two leaves. One that reads weighs 1.
pub(crate) const CHANGE_WEIGHT: u64 = 16;
/// The work that each order of the levels gets in the first round of their comparison, beyond setting it up.
pub(crate) const FIRST_ROUND_WORK: u64 = 1 << 16;
/// What that work has in addition for each state and transition of the leaves.
pub(crate) const ROUND_WORK_PER_STEP: u64 = 6;
/// An order drops out if the best has found this many times as many states.
pub(crate) const FAR_BEHIND: f64 = 16.0;
/// The factor by which the work of a round grows from round to round.
pub(crate) const ROUND_GROWTH: u64 = 4;

// Symmetry

/// The most values that are permuted, over all sets. A byte must be able to count them.
pub(crate) const SYMMETRIC_VALUES: usize = 128;
/// Fewer are permuted where their number squared, times the states of the leaves, would pass this.
pub(crate) const ROLE_WORK: usize = 1 << 30;
/// How many groups of integer fields are tried together, apart from all at once.
pub(crate) const FIELD_GROUPS_TOGETHER: usize = 3;
/// How many such combinations are tried.
pub(crate) const FIELD_COMBINATIONS: usize = 128;
/// A candidate set is given up once so many of its values have each failed to change places with so many others.
pub(crate) const BARREN_VALUES: usize = 3;
/// So many swaps are tried without waiting for work to be earned. Each costs less than compiling the network did.
pub(crate) const FIRST_SWAPS: usize = 4;
/// The most rounds of colouring that go into telling states or leaves apart.
pub(crate) const COLOURING_ROUNDS: usize = 256;
/// With fewer permutations than this, finding representatives costs more than it saves.
pub(crate) const LEAST_GROUP_ORDER: f64 = 6.0;
/// With so many, the search is far ahead of any that does without them.
pub(crate) const LARGE_GROUP_ORDER: f64 = 24.0;
/// Moves that are images of others are looked for only if some set has this many values.
pub(crate) const PRUNED_SET: usize = 5;
/// After this much work on a specification, its symmetry is sought in its text, so that it need not be tabulated.
pub(crate) const TABULATING_BEFORE_READING: u64 = 1 << 23;
/// The same where calls can be moved, since a search then needs few of the specification's nodes.
pub(crate) const TABULATING_BESIDE_MOVERS: u64 = TABULATING_BEFORE_READING / 4;
/// The work that a symmetric network may put into its specification before it falls back to a trial's share.
pub(crate) const SYMMETRY_PATIENCE: u64 = 1 << 28;
/// The work that finding confluent moves may take, for a search that has symmetry too.
pub(crate) const SYMMETRIC_CONFLUENCE_WORK: u64 = 1 << 26;

/// The search for a vacuous pass may do this much work, and this fraction of the check's transitions more.
pub(crate) const VACUITY_WORK: u64 = 1 << 17;
pub(crate) const VACUITY_DIVISOR: u64 = 32;

/// What a state or a transition of that search costs, since it runs on one thread and keeps its graph.
pub(crate) const VACUITY_STATE_WORK: u64 = 16;

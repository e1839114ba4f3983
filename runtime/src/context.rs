//! The state of an evaluation: its variables, its meter and its failure.

use std::any::Any;
use std::fmt::{Display, Write};

use kcel_value::{
    Arena, ArenaVec, Interrupt, Kind, MAX_MEMORY, Meter, Refusal, Registers, Stop, Value,
};

use crate::trace::Event;
use crate::{Failed, Failure, FailureKind, Outcome, Program};

/// What the API server lets one rule cost.
pub const RULE_COST_LIMIT: u64 = 1_000_000;

/// Variables past these few live in the arena.
pub(crate) const REGISTERS: usize = 8;
/// A long evaluation asks whether to stop each time it has cost this much more.
const COST_BETWEEN_CHECKS: u64 = 256;
/// Smaller allocations meet the arena's own limit at the next of those checks.
const LARGE_ALLOCATION: usize = 4096;
/// A lazy variable is evaluated on top of whatever reads it; this bounds the nesting, in nodes.
const MAX_LAZY_HEIGHT: usize = 1024;
/// Starting a lazy variable takes about as much of the stack as this many nodes.
const LAZY_FRAMES: usize = 2;
/// Room is made for so many lazy variables at once.
const USUAL_DEFERRED: usize = 32;

/// Runs any number of programs, one after another, over the values of one arena.
pub struct Context<'a> {
    /// Fixed costs are paid at the start of the block that holds them, and refunded on an error.
    pub(crate) cost: u64,
    /// Past this cost, the limit and the interrupt are looked at.
    checkpoint: u64,
    limit: u64,
    /// The most that the running program can have paid in advance.
    prepaid: u64,
    memory_left: usize,
    meter: Meter<'a>,
    registers: Registers<'a, REGISTERS>,
    arena: &'a Arena,
    failure: Option<Failure<'a>>,
    /// Whether the failure is an error that a graph met, which nothing may absorb.
    pub(crate) bailed_out: bool,
    cold: Option<&'a mut ColdState<'a>>,
}

/// What most evaluations do without, kept apart so that a context is quick to make.
pub(crate) struct ColdState<'a> {
    spilled: ArenaVec<'a, Value<'a>>,
    deferred: ArenaVec<'a, Deferred<'a>>,
    /// Those before this one have their variables.
    scoped: usize,
    deferred_cost: u64,
    lazy_height: usize,
    hosts: ArenaVec<'a, &'a dyn Any>,
    ambient: &'a [Value<'a>],
    pub(crate) trace: ArenaVec<'a, Event<'a>>,
}

impl<'a> ColdState<'a> {
    #[cold]
    fn new(arena: &'a Arena) -> &'a mut Self {
        arena.bump().alloc(Self {
            spilled: arena.vec(0),
            deferred: arena.vec(0),
            scoped: 0,
            deferred_cost: 0,
            lazy_height: 0,
            hosts: arena.vec(0),
            ambient: &[],
            trace: arena.vec(0),
        })
    }
}

/// A lazy variable's program, which need not exist until the variable is read.
pub trait Deferrable {
    /// Or the value that the variable has without one, which is invalid if reading it fails.
    fn program(&self) -> Result<&Program, Value<'_>>;
}

impl Deferrable for Program {
    fn program(&self) -> Result<&Program, Value<'_>> {
        Ok(self)
    }
}

#[derive(Clone, Copy)]
struct Deferred<'a> {
    name: &'a str,
    program: &'a dyn Deferrable,
    variables: &'a [Value<'a>],
    /// Absent until it is first read; invalid if it failed.
    value: Value<'a>,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(arena: &'a Arena) -> Self {
        Self {
            cost: 0,
            checkpoint: 0,
            limit: RULE_COST_LIMIT,
            prepaid: 0,
            memory_left: MAX_MEMORY,
            meter: Meter::new(arena, None),
            registers: Registers::default(),
            arena,
            failure: None,
            bailed_out: false,
            cold: None,
        }
    }

    #[inline(always)]
    pub fn arena(&self) -> &'a Arena {
        self.arena
    }

    /// The cost of the last evaluation, less that of its lazy variables.
    #[inline(always)]
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Sets what each evaluation may cost, in place of [`RULE_COST_LIMIT`].
    #[inline]
    pub fn set_cost_limit(&mut self, limit: u64) {
        self.limit = limit;
    }

    /// Why the last evaluation failed.
    #[inline]
    pub fn failure(&self) -> Failure<'a> {
        self.failure.unwrap_or(Failure { kind: FailureKind::Error, message: "" })
    }

    /// Gives functions something of the caller's, such as an authorizer. It replaces any of its type.
    pub fn set_host(&mut self, host: &'a dyn Any) {
        let hosts = &mut self.cold().hosts;
        hosts.retain(|&other| other.type_id() != host.type_id());
        hosts.push(host);
    }

    pub fn host<T: Any>(&self) -> Option<&'a T> {
        self.cold.as_ref()?.hosts.iter().find_map(|&host| host.downcast_ref())
    }

    /// Sets the variables, by their places, that a program gets where its caller gives it too few.
    /// So what all evaluations share is not copied for each.
    pub fn set_ambient(&mut self, variables: &'a [Value<'a>]) {
        self.cold().ambient = variables;
    }

    #[cold]
    pub(crate) fn ambient(&self, variable: usize) -> Value<'a> {
        self.cold
            .as_ref()
            .and_then(|cold| cold.ambient.get(variable))
            .map_or(Value::ABSENT, |&it| it)
    }

    /// A long evaluation calls `interrupt` now and then, and fails once it says true.
    pub fn set_interrupt(&mut self, interrupt: Interrupt<'a>) {
        self.meter.set_interrupt(interrupt);
    }

    #[inline(always)]
    pub(crate) fn cold(&mut self) -> &mut ColdState<'a> {
        let arena = self.arena;
        self.cold.get_or_insert_with(|| ColdState::new(arena))
    }

    /// Fails the evaluation with an error that CEL may absorb.
    #[cold]
    pub fn fail(&mut self, message: impl Display) -> Failed {
        let mut text = self.arena.string_builder(64);
        // Writing to memory cannot fail.
        let _ = write!(text, "{message}");
        match self.reserve(text.len()) {
            Ok(()) => self.fail_with(text.into_bump_str()),
            Err(failed) => failed,
        }
    }

    /// As [`fail`](Self::fail), with no copy.
    #[cold]
    pub fn fail_with(&mut self, message: &'a str) -> Failed {
        self.stop(Failure { kind: FailureKind::Error, message })
    }

    /// Fails with the bare "no such overload".
    #[cold]
    pub fn no_such_overload(&mut self) -> Failed {
        self.fail_with(crate::failure::NO_SUCH_OVERLOAD)
    }

    #[cold]
    fn stop(&mut self, failure: Failure<'a>) -> Failed {
        self.failure = Some(failure);
        Failed(())
    }

    /// The message of an error that may be absorbed; any other failure goes on.
    #[cold]
    pub(crate) fn catch(&mut self, failed: Failed) -> Result<&'a str, Failed> {
        let is_absorbed = self.failure().kind == FailureKind::Error && !self.bailed_out;
        if is_absorbed { Ok(self.failure().message) } else { Err(failed) }
    }

    /// Ends a speculative plan's evaluation. After a limit, the baseline plan would fare no better.
    #[cold]
    pub(crate) fn bail_out(&mut self, failed: Failed) -> Failed {
        self.bailed_out |= self.failure().kind == FailureKind::Error;
        failed
    }

    /// As [`bail_out`](Self::bail_out), for a value of the wrong type.
    #[cold]
    pub(crate) fn bail_out_untyped(&mut self) -> Failed {
        let failed = self.no_such_overload();
        self.bail_out(failed)
    }

    /// Counts `bytes` against the memory limit. Call it before building anything that grows with
    /// the arguments.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Failed> {
        self.memory_left =
            self.memory_left.checked_sub(bytes).ok_or_else(|| self.stop(Failure::MEMORY_LIMIT))?;
        if bytes > LARGE_ALLOCATION { self.metered(|meter| meter.afford(bytes)) } else { Ok(()) }
    }

    /// As [`reserve`](Self::reserve), for a list of `count` values.
    #[inline]
    pub fn reserve_values(&mut self, count: usize) -> Result<(), Failed> {
        self.reserve(count.saturating_mul(size_of::<Value<'_>>()))
    }

    /// What counts the work that no cost pays for.
    #[inline(always)]
    pub fn meter(&self) -> &Meter<'a> {
        &self.meter
    }

    /// Does something that counts its own work, and fails if that is stopped.
    #[inline(always)]
    pub fn metered<T>(
        &mut self,
        work: impl FnOnce(&Meter<'a>) -> Result<T, Stop>,
    ) -> Result<T, Failed> {
        work(&self.meter).map_err(|stop| self.stopped(stop))
    }

    /// Fails the evaluation with what no expression may absorb.
    #[cold]
    pub fn stopped(&mut self, stop: Stop) -> Failed {
        self.stop(stop.into())
    }

    #[cold]
    pub(crate) fn refused(&mut self, refusal: Refusal) -> Failed {
        match refusal {
            Refusal::Invalid(problem) => self.fail(problem),
            Refusal::Stopped(stop) => self.stopped(stop),
            Refusal::MemoryLimit => self.stop(Failure::MEMORY_LIMIT),
        }
    }

    /// Counts `steps` of work, and fails past the work limit or when interrupted.
    #[inline(always)]
    pub fn work(&mut self, steps: u64) -> Result<(), Failed> {
        self.metered(|meter| meter.spend(steps))
    }

    /// Whether `left == right` is true.
    #[inline]
    pub fn equals(&mut self, left: Value<'_>, right: Value<'_>) -> Result<bool, Failed> {
        self.metered(|meter| meter.spend(1).and_then(|()| left.try_equals(right, meter)))
    }

    /// Fails if a charge of `cost` would pass the limit, and charges nothing. A function that is
    /// priced by its result calls it before building a large one.
    pub fn afford(&mut self, cost: u64) -> Result<(), Failed> {
        if self.cost.saturating_add(cost) > self.limit.saturating_add(self.prepaid) {
            self.cost = self.cost.saturating_add(cost);
            return Err(self.stop(Failure::COST_LIMIT));
        }
        Ok(())
    }

    /// Adds a cost that the program's text or one input bounds, and leaves the limit for later.
    #[inline(always)]
    pub fn pay(&mut self, cost: u64) {
        self.cost = self.cost.wrapping_add(cost);
    }

    #[inline(always)]
    pub(crate) fn refund(&mut self, cost: u64) {
        self.cost = self.cost.saturating_sub(cost);
    }

    /// Adds any cost, and fails past the limit.
    #[inline(always)]
    pub fn charge(&mut self, cost: u64) -> Result<(), Failed> {
        self.cost = self.cost.saturating_add(cost);
        self.check()
    }

    #[inline(always)]
    pub(crate) fn check(&mut self) -> Result<(), Failed> {
        if self.cost > self.checkpoint { self.pass_checkpoint() } else { Ok(()) }
    }

    #[cold]
    fn pass_checkpoint(&mut self) -> Result<(), Failed> {
        self.afford(0)?;
        self.metered(Meter::check)?;
        self.checkpoint = self.cost.saturating_add(COST_BETWEEN_CHECKS).min(self.limit);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, first_block: u64, prepaid: u64) {
        self.cost = first_block;
        self.prepaid = prepaid;
        self.checkpoint = COST_BETWEEN_CHECKS.min(self.limit);
    }

    #[inline(always)]
    pub(crate) fn is_within_limit(&self) -> bool {
        self.cost <= self.limit
    }

    /// Holds the final cost to the limit exactly.
    #[inline(always)]
    pub(crate) fn end<T>(&mut self, outcome: Result<T, Failed>) -> Result<T, Failed> {
        if self.is_within_limit() { outcome } else { Err(self.stop(Failure::COST_LIMIT)) }
    }

    #[inline(always)]
    pub(crate) fn slot(&self, slot: usize) -> Value<'a> {
        match self.registers.get(slot) {
            Some(value) => value,
            None => self.spilled_slot(slot),
        }
    }

    /// As [`slot`](Self::slot), but not for a spilled one, so that a fast path makes no call.
    #[inline(always)]
    pub(crate) fn register(&self, slot: usize) -> Option<Value<'a>> {
        self.registers.get(slot)
    }

    #[inline(always)]
    pub(crate) fn set_register(&mut self, slot: usize, value: Value<'a>) {
        self.registers.set(slot % REGISTERS, value);
    }

    #[cold]
    fn spilled_slot(&self, slot: usize) -> Value<'a> {
        self.cold.as_ref().and_then(|cold| cold.spilled.get(slot).copied()).unwrap_or(Value::ABSENT)
    }

    #[inline(always)]
    pub(crate) fn set_slot(&mut self, slot: usize, value: Value<'a>) {
        if !self.registers.set(slot, value) {
            self.set_spilled_slot(slot, value);
        }
    }

    #[cold]
    fn set_spilled_slot(&mut self, slot: usize, value: Value<'a>) {
        let spilled = &mut self.cold().spilled;
        if spilled.len() <= slot {
            spilled.resize(slot + 1, Value::ABSENT);
        }
        spilled[slot] = value;
    }

    /// Makes a value that was read from a variable, a list or a map fit for use: wrongly typed data
    /// is an error, and a lazy variable is evaluated.
    #[inline(always)]
    pub fn read(&mut self, value: Value<'a>) -> Outcome<'a> {
        if value.kind() >= Kind::Null { Ok(value) } else { self.read_marker(value) }
    }

    /// For a lazy variable that has been evaluated, its value. Anything else stays as it is.
    #[inline(always)]
    pub(crate) fn evaluated(&self, value: Value<'a>) -> Value<'a> {
        let known = value.as_deferred().and_then(|number| self.cold.as_ref()?.deferred.get(number));
        known.map(|known| known.value).filter(|known| known.kind() > Kind::Null).unwrap_or(value)
    }

    #[inline(never)]
    fn read_marker(&mut self, marker: Value<'a>) -> Outcome<'a> {
        let known = self.evaluated(marker);
        match marker.as_deferred() {
            _ if known.kind() > Kind::Null => Ok(known),
            Some(number) => self.force(number),
            None => Err(self.fail_with(marker.as_invalid().unwrap_or("no such attribute"))),
        }
    }

    /// A value that stands for the result of `program`, which runs when the value is first read,
    /// under a cost limit of its own. Put it in an object, then call
    /// [`scope_deferred`](Self::scope_deferred).
    #[inline]
    pub fn defer(&mut self, name: &'a str, program: &'a dyn Deferrable) -> Value<'a> {
        let deferred = &mut self.cold().deferred;
        if deferred.capacity() == 0 {
            deferred.reserve(USUAL_DEFERRED);
        }
        deferred.push(Deferred { name, program, variables: &[], value: Value::ABSENT });
        Value::deferred(deferred.len() as u32 - 1)
    }

    /// Gives their variables to the programs deferred since the last call.
    #[inline]
    pub fn scope_deferred(&mut self, variables: &'a [Value<'a>]) {
        let cold = self.cold();
        cold.deferred[cold.scoped..].iter_mut().for_each(|deferred| deferred.variables = variables);
        cold.scoped = cold.deferred.len();
    }

    /// What lazy variables have cost since the last call.
    #[inline]
    pub fn take_deferred_cost(&mut self) -> u64 {
        self.cold.as_mut().map_or(0, |cold| std::mem::take(&mut cold.deferred_cost))
    }

    #[inline(never)]
    fn force(&mut self, number: usize) -> Outcome<'a> {
        let Some(&deferred) = self.cold().deferred.get(number) else {
            return Err(self.fail_with("a lazy variable was read outside its evaluation"));
        };
        if !deferred.value.is_absent() {
            return self.read(deferred.value);
        }
        let program = match deferred.program.program() {
            Ok(program) => program,
            Err(value) => return self.read(value),
        };
        let is_nested = self.cold().lazy_height > 0;
        let outcome = self.lazily(program.height() + LAZY_FRAMES, |cx| {
            cx.evaluate_nested(program, deferred.variables, is_nested)
        });
        let value = match outcome {
            Ok(value) => value,
            Err(_)
                if matches!(self.failure().kind, FailureKind::Error | FailureKind::CostLimit) =>
            {
                let (name, cause) = (deferred.name, self.failure());
                let failed = self
                    .fail(format_args!("composited variable {name:?} fails to evaluate: {cause}"));
                Value::invalid(self.catch(failed)?)
            }
            Err(failed) => return Err(failed),
        };
        self.cold().deferred[number].value = value;
        self.read(value)
    }

    /// Runs a program in the middle of another. Only the baseline plan's height is known, so one that
    /// `is_nested` in other lazy variables takes that plan.
    fn evaluate_nested(
        &mut self,
        program: &'a Program,
        variables: &'a [Value<'a>],
        is_nested: bool,
    ) -> Outcome<'a> {
        let (meter, registers, empty) =
            ((self.cost, self.checkpoint, self.prepaid), self.registers, self.arena.vec(0));
        let spilled = std::mem::replace(&mut self.cold().spilled, empty);
        let outcome = if is_nested {
            program.evaluate_baseline(self, |variable| variables.get(variable).copied())
        } else {
            program.evaluate(self, variables)
        };
        let cost = self.cost;
        let cold = self.cold();
        cold.spilled = spilled;
        cold.deferred_cost = cold.deferred_cost.saturating_add(cost);
        ((self.cost, self.checkpoint, self.prepaid), self.registers) = (meter, registers);
        outcome
    }

    /// Runs further evaluations that count against no budget, and leave the last cost and failure.
    pub fn off_budget<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.cost, self.memory_left, self.failure, self.cold().deferred_cost);
        let steps_left = self.meter.steps_left();
        let result = evaluate(self);
        self.meter.refill(steps_left);
        (self.cost, self.memory_left, self.failure, self.cold().deferred_cost) = before;
        result
    }

    /// Evaluates something `height` nodes tall on top of the evaluation under way.
    pub(crate) fn lazily(
        &mut self,
        height: usize,
        evaluate: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let below = self.cold().lazy_height;
        if below > 0 && below + height > MAX_LAZY_HEIGHT {
            return Err(self.fail(format_args!(
                "variables depend on each other more than {MAX_LAZY_HEIGHT} operations deep"
            )));
        }
        self.cold().lazy_height = below + height;
        let outcome = evaluate(self);
        self.cold().lazy_height = below;
        outcome
    }
}

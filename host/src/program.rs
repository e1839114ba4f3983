//! A compiled expression, with what tells its bindings from others'.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use kcel_checker::Checked;
use kcel_libs::Trace;
use kcel_runtime::{CompileError, Environment, Planning};

use crate::bindings::Bindings;
use crate::variables::Plan;

/// A number that no other program, or set of variables, has.
pub fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct Program {
    pub plan: kcel_runtime::Program,
    pub(crate) id: u64,
    pub checked: Checked,
    pub(crate) environment: Environment,
    pub(crate) environment_id: u64,
    bindings: OnceLock<Arc<Plan>>,
}

impl Program {
    pub fn compile(
        environment: &Environment,
        environment_id: u64,
        source: &str,
    ) -> Result<Self, CompileError> {
        let checked = environment.check(source)?;
        let (plan, environment) = (environment.plan(&checked)?, environment.clone());
        Ok(Self {
            plan,
            id: new_id(),
            checked,
            environment,
            environment_id,
            bindings: OnceLock::new(),
        })
    }

    /// Bindings for this program alone.
    pub fn bindings(&self) -> Bindings {
        Bindings::with_plan(self.bindings.get_or_init(|| Arc::new(Plan::of(&[self]))).clone())
    }

    /// Evaluates a traced plan.
    pub fn explain(&self, bindings: &mut Bindings) -> Result<Trace, String> {
        let traced = self.environment.plan_with(&self.checked, Planning::Traced);
        let traced = traced.map_err(|error| error.to_string())?;
        bindings.run(self, str::to_owned, |cx, values| {
            let values: Vec<_> = values.all().collect();
            Ok(Trace::of(&traced, &self.checked.ast().source, cx, &values))
        })
    }
}

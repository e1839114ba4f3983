//! Infix operators, by precedence climbing on an explicit stack.

use super::Parser;
use crate::builder::{Location, Parsed};
use crate::operators::{INFIX, Precedence};
use crate::{Expr, TokenKind};

/// An operand, and its bytes with any parentheses.
struct Term {
    expr: Expr,
    start: usize,
    end: usize,
}

/// An operator that waits for its right side.
struct Pending {
    left: Term,
    function: &'static str,
    precedence: Precedence,
    anchor: usize,
}

impl Parser<'_> {
    /// Everything that binds more tightly than `?:`.
    pub(super) fn infix_chain(&mut self) -> Parsed {
        let outer = self.open;
        let mut stack: Vec<Pending> = Vec::new();
        loop {
            self.open = outer;
            self.enter_operand(&stack)?;
            let start = self.offset();
            let expr = self.unary()?;
            if let Some(whole) = self.after_operand(&mut stack, expr, start)? {
                self.open = outer;
                return Ok(whole);
            }
        }
    }

    fn enter_operand(&mut self, stack: &[Pending]) -> Parsed<()> {
        self.open.relation += 1;
        self.open.arithmetic += 1;
        for pending in
            stack.iter().rev().take_while(|pending| pending.precedence >= Precedence::Relation)
        {
            match pending.precedence {
                Precedence::Relation => self.open.relation += 1,
                _ => self.open.arithmetic += 1,
            }
        }
        self.check_nesting()
    }

    /// Applies the operators that can be applied. Gives the whole chain if no operator follows.
    fn after_operand(
        &mut self,
        stack: &mut Vec<Pending>,
        expr: Expr,
        start: usize,
    ) -> Parsed<Option<Expr>> {
        let mut right = Term { expr, start, end: self.place(start, start).end };
        let next = self.peek_infix();
        let next_precedence = next.map_or(Precedence::Conditional, |(_, precedence)| precedence);
        while let Some(top) = stack.last().map(|pending| pending.precedence) {
            if top <= Precedence::And && top > next_precedence {
                let first = stack
                    .iter()
                    .rposition(|pending| pending.precedence != top)
                    .map_or(0, |index| index + 1);
                right = self.balance(stack.split_off(first), right)?;
            } else if let Some(pending) =
                stack.pop_if(|_| top > Precedence::And && top >= next_precedence)
            {
                right = self.apply(pending, right)?;
                right.expr = self.builder.link(right.expr)?;
            } else {
                break;
            }
        }
        let Some((function, precedence)) = next else { return Ok(Some(right.expr)) };
        stack.push(Pending { left: right, function, precedence, anchor: self.offset() });
        self.advance();
        Ok(None)
    }

    fn peek_infix(&self) -> Option<(&'static str, Precedence)> {
        self.peek().filter(|kind| {
            matches!(kind, TokenKind::Operator | TokenKind::Minus | TokenKind::In)
        })?;
        let text = self.next_text();
        INFIX
            .iter()
            .find(|(_, symbol, _)| *symbol == text)
            .map(|&(function, _, precedence)| (function, precedence))
    }

    /// Makes a run of `&&` or `||` into the tree that cel-go's `balancedTree` makes: the left side
    /// takes the greater half.
    fn balance(&mut self, mut run: Vec<Pending>, last: Term) -> Parsed<Term> {
        let right_run = run.split_off((run.len() / 2 + 1).min(run.len()));
        let Some(middle) = run.pop() else { return Ok(last) };
        let left = self.balance(run, middle.left)?;
        let right = self.balance(right_run, last)?;
        self.apply(Pending { left, ..middle }, right)
    }

    fn apply(&mut self, operator: Pending, right: Term) -> Parsed<Term> {
        let (start, end) = (operator.left.start, right.end);
        let place = Location { start, anchor: operator.anchor, end };
        let expr = self.builder.call(
            place,
            operator.function,
            None,
            vec![operator.left.expr, right.expr],
        )?;
        Ok(Term { expr, start, end })
    }
}

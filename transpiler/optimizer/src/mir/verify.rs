//! Checks the invariants of MIR.

use super::{
    Constant, Conversion, Function, Instruction, Label, Op, Stmt, Type, ValueId, falls_through,
};
use cranelift_entity::SecondaryMap;

/// Returns a description of the first violated invariant of `function`.
pub fn verify_function(function: &Function) -> Result<(), String> {
    let mut verifier = Verifier {
        function,
        is_defined: SecondaryMap::new(),
        is_visible: SecondaryMap::new(),
        visible: Vec::new(),
        targets: Vec::new(),
    };
    verifier.define_all(&function.parameters)?;
    verifier.check_block(&function.body)?;
    require(!falls_through(&function.body), || "the function's body falls through".to_owned())
}

fn require(condition: bool, describe: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(describe()) }
}

struct Verifier<'a> {
    function: &'a Function,
    is_defined: SecondaryMap<ValueId, bool>,
    is_visible: SecondaryMap<ValueId, bool>,
    /// The visible values, in order of definition.
    visible: Vec<ValueId>,
    /// The enclosing jump targets and their parameters.
    targets: Vec<(Label, &'a [ValueId])>,
}

impl<'a> Verifier<'a> {
    fn define_all(&mut self, values: &[ValueId]) -> Result<(), String> {
        for &value in values {
            require(!self.is_defined[value], || format!("{value} is defined twice"))?;
            self.is_defined[value] = true;
            self.is_visible[value] = true;
            self.visible.push(value);
        }
        Ok(())
    }

    fn check_scope(&mut self, parameters: &[ValueId], block: &'a [Stmt]) -> Result<(), String> {
        let outer_count = self.visible.len();
        self.define_all(parameters)?;
        self.check_block(block)?;
        self.visible.drain(outer_count..).for_each(|value| self.is_visible[value] = false);
        Ok(())
    }

    fn check_type(&self, value: ValueId, expected: Type) -> Result<(), String> {
        let actual = self.function.type_of(value);
        let is_placeholder = self.function.constant_of(value) == Some(Constant::Placeholder);
        require(actual == expected || is_placeholder, || {
            format!("{value} has type {actual:?}, but its use expects {expected:?}")
        })
    }

    fn check_arguments(&self, arguments: &[ValueId], parameters: &[ValueId]) -> Result<(), String> {
        require(arguments.len() == parameters.len(), || {
            format!("a jump passes {arguments:?} to the parameters {parameters:?}")
        })?;
        let mut pairs = arguments.iter().zip(parameters);
        pairs.try_for_each(|(argument, parameter)| {
            self.check_type(*argument, self.function.type_of(*parameter))
        })
    }

    fn check_block(&mut self, block: &'a [Stmt]) -> Result<(), String> {
        for (index, stmt) in block.iter().enumerate() {
            require(falls_through(&block[..index]), || format!("{stmt:?} is unreachable"))?;
            let mut invisible = None;
            self.function.for_each_use(stmt, &mut |value| {
                if !self.is_visible[value] && self.function.constant_of(value).is_none() {
                    invisible = Some(value);
                }
            });
            if let Some(value) = invisible {
                return Err(format!("{value} is used where it is not visible"));
            }
            self.check_statement(stmt)?;
        }
        Ok(())
    }

    fn check_statement(&mut self, stmt: &'a Stmt) -> Result<(), String> {
        match stmt {
            Stmt::Instruction(instruction) => {
                self.check_instruction(instruction)?;
                self.define_all(&[instruction.result])
            }
            Stmt::If { condition, then, otherwise } => {
                self.check_type(*condition, Type::Bool)?;
                self.check_scope(&[], then)?;
                self.check_scope(&[], otherwise)
            }
            Stmt::Match { subject, arms, default } => {
                self.check_type(*subject, Type::Whole)?;
                arms.iter().try_for_each(|(_, arm)| self.check_scope(&[], arm))?;
                self.check_scope(&[], default)
            }
            Stmt::Labeled { label, parameters, body, catches } => {
                let has_implicit_edge = falls_through(body) || catches.is_some();
                require(parameters.is_empty() || !has_implicit_edge, || {
                    format!("{label} has parameters, and a predecessor that passes no arguments")
                })?;
                self.targets.push((*label, parameters));
                self.check_scope(&[], body)?;
                self.targets.pop();
                self.define_all(parameters)
            }
            Stmt::Loop { label, parameters, arguments, body, .. } => {
                require(!falls_through(body), || format!("the body of {label} falls through"))?;
                self.check_arguments(arguments, parameters)?;
                self.targets.push((*label, parameters));
                self.check_scope(parameters, body)?;
                self.targets.pop();
                Ok(())
            }
            Stmt::Jump { label, arguments } => {
                let target = self.targets.iter().rev().find(|(target, _)| target == label);
                let (_, parameters) = target.ok_or_else(|| format!("{label} is not in scope"))?;
                self.check_arguments(arguments, parameters)
            }
            Stmt::Return(value) => self.check_type(*value, Type::Value),
            Stmt::Throw(_) | Stmt::Exit(_) | Stmt::Checkpoint(_) => Ok(()),
        }
    }

    fn check_instruction(&self, instruction: &Instruction) -> Result<(), String> {
        let Instruction { op, arguments, exit, result, .. } = instruction;
        let is_guard = match op {
            Op::Primitive(primitive) => {
                let mut pairs = arguments.iter().zip(primitive.parameters);
                pairs
                    .try_for_each(|(argument, operand)| self.check_type(*argument, operand.ty()))?;
                primitive.is_guard
            }
            // Whether these are guards depends on the operator and the operands.
            Op::WholeArithmetic { .. } | Op::RealArithmetic(_) | Op::Int64Arithmetic(_) => {
                let ty = self.function.type_of(*result);
                return arguments.iter().try_for_each(|argument| self.check_type(*argument, ty));
            }
            Op::CallPure(function) => function.signature.fallible,
            Op::Convert(conversion) => *conversion == Conversion::Unbox,
            Op::CheckClasses { .. }
            | Op::Statics(_)
            | Op::LoadPolymorphic(_)
            | Op::StorePolymorphic(_) => true,
            _ => false,
        };
        require(is_guard == exit.is_some(), || {
            format!("{result} = {op:?} must have an exit if and only if it is a guard")
        })
    }
}

//! A compact listing of a program, for snapshots.

use gml2rs_ir::*;

pub fn program(program: &Program) -> String {
    let mut text = String::new();
    for (index, class) in program.classes.iter().enumerate() {
        let fields = join(&class.fields, |field| program.names[field.index()].clone());
        let parent = class.parent.map(|parent| format!(" : class{}", parent.0)).unwrap_or_default();
        text += &format!("class{index}{parent} {{{fields}}}\n");
    }
    for function in &program.functions {
        let printer = Printer { program, function };
        let parameters = join(0..function.parameters, |index| printer.local(Local(index)));
        text += &format!("{}({parameters}) {}\n", function.name, printer.block(&function.body));
    }
    text
}

fn join<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Printer<'_> {
    fn name(&self, name: NameId) -> &str {
        &self.program.names[name.index()]
    }

    fn local(&self, local: Local) -> String {
        let info = &self.function.locals[local.index()];
        if info.temporary { format!("{}#{}", info.name, local.0) } else { info.name.clone() }
    }

    fn block(&self, block: &Block) -> String {
        let lines: Vec<_> = block.iter().map(|statement| self.statement(statement)).collect();
        match &lines[..] {
            [] => "{}".to_owned(),
            [line] if !line.contains('\n') => format!("{{ {line} }}"),
            _ => format!("{{\n  {}\n}}", lines.join("\n").replace('\n', "\n  ")),
        }
    }

    fn statement(&self, statement: &Stmt) -> String {
        let (expr, block) = (|expr| self.expr(expr), |block| self.block(block));
        match &statement.kind {
            StmtKind::Eval(value) => expr(value),
            StmtKind::Assign(place, value) => format!("{} = {}", self.place(place), expr(value)),
            StmtKind::SetElement { array, index, value, create } => {
                let create = create.as_ref().map(|Create { local, store }| {
                    format!(" or create {} {}", self.local(*local), block(store))
                });
                format!(
                    "{}[{}] = {}{}",
                    expr(array),
                    expr(index),
                    expr(value),
                    create.unwrap_or_default()
                )
            }
            StmtKind::If { condition, then, otherwise } if otherwise.is_empty() => {
                format!("if {} {}", expr(condition), block(then))
            }
            StmtKind::If { condition, then, otherwise } => {
                format!("if {} {} else {}", expr(condition), block(then), block(otherwise))
            }
            StmtKind::Loop { label, condition, body, step } => {
                let condition = condition.as_ref().map_or("true".to_owned(), expr);
                format!("'{}: while {condition} {} step {}", label.0, block(body), block(step))
            }
            StmtKind::With { label, target, body } => {
                format!("'{}: with {} {}", label.0, expr(target), block(body))
            }
            StmtKind::Switch { label, cases, default, arms } => {
                let cases = join(cases, |case| format!("{} => {}", expr(&case.test), case.arm));
                format!("'{}: switch {cases}, default {default:?}: {}", label.0, join(arms, block))
            }
            StmtKind::Labelled(label, body) => format!("'{}: {}", label.0, block(body)),
            StmtKind::Break(label) => format!("break '{}", label.0),
            StmtKind::Continue(label) => format!("continue '{}", label.0),
            StmtKind::Return(value) => format!("return {}", expr(value)),
            StmtKind::Raise(value) => format!("raise {}", expr(value)),
            StmtKind::Try { body, caught, form, handler } => {
                format!(
                    "try {} catch {form:?} {} {}",
                    block(body),
                    self.local(*caught),
                    block(handler)
                )
            }
            StmtKind::Suspend { cause: Suspension::Wait(time), .. } => {
                format!("wait {}", expr(time))
            }
            StmtKind::Suspend { cause, .. } => format!("{cause:?}"),
        }
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Local(local) => self.local(*local),
            Place::Global(global) => {
                format!("global.{}", self.name(self.program.globals[global.index()]))
            }
            Place::Static(index) => {
                format!("static.{}", self.name(self.function.statics[*index as usize].name))
            }
            Place::Member(object, name) => format!("{}.{}", self.expr(object), self.name(*name)),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let list = |values| join(values, |value| self.expr(value));
        let infix =
            |left, op: &str, right| format!("({} {op} {})", self.expr(left), self.expr(right));
        let read = |text, missing| if missing == Missing::Undefined { text + "?" } else { text };
        match &expr.kind {
            ExprKind::Constant(Constant::Real(real)) => format!("{real:?}"),
            ExprKind::Constant(Constant::Whole(whole)) => format!("{whole}"),
            ExprKind::Constant(Constant::String(text)) => format!("{:?}", self.name(*text)),
            ExprKind::Constant(constant) => format!("{constant:?}"),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Global(global, missing) => {
                read(self.place(&Place::Global(*global)), *missing)
            }
            ExprKind::Static(index, missing) => read(self.place(&Place::Static(*index)), *missing),
            ExprKind::Member(object, name, missing) => {
                read(self.place(&Place::Member(object.clone(), *name)), *missing)
            }
            ExprKind::Element(array, index, missing) => {
                read(format!("{}[{}]", self.expr(array), self.expr(index)), *missing)
            }
            ExprKind::Scope(scope) => format!("{scope:?}"),
            ExprKind::Function(function) => {
                format!("&{}", self.program.functions[function.index()].name)
            }
            ExprKind::Import(import) => self.import(*import),
            ExprKind::Array(values) => format!("[{}]", list(values)),
            ExprKind::Struct(class, values) => format!("class{}{{{}}}", class.0, list(values)),
            ExprKind::Arithmetic(op, left, right) => infix(left, op.symbol(), right),
            ExprKind::Bitwise(op, left, right) => infix(left, op.symbol(), right),
            ExprKind::Compare(op, left, right) => infix(left, op.symbol(), right),
            ExprKind::Logical(op, left, right) => infix(left, &format!("{op:?}"), right),
            ExprKind::Negate(operand) => format!("-{}", self.expr(operand)),
            ExprKind::Truth(operand) => format!("truth({})", self.expr(operand)),
            ExprKind::Not(operand) => format!("!{}", self.expr(operand)),
            ExprKind::Detach(call) => format!("detach {}", self.expr(call)),
            ExprKind::Conditional(condition, then, otherwise) => {
                format!(
                    "({} ? {} : {})",
                    self.expr(condition),
                    self.expr(then),
                    self.expr(otherwise)
                )
            }
            ExprKind::Call(callee, arguments) => {
                format!("{}({})", self.callee(callee), list(arguments))
            }
            ExprKind::Sequence(before, value) => {
                format!("<{}; {}>", join(before, |it| self.statement(it)), self.expr(value))
            }
            ExprKind::Fork => "fork".to_owned(),
        }
    }

    fn import(&self, import: ImportId) -> String {
        let Import { name, kind } = &self.program.imports[import.index()];
        format!("{kind:?}:{name}")
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Function(function) => self.program.functions[function.index()].name.clone(),
            Callee::Construct(function) => {
                format!("new {}", self.callee(&Callee::Function(*function)))
            }
            Callee::Library(function) => function.name().to_owned(),
            Callee::Host(import) => self.import(*import),
            Callee::Value(value) => format!("({})", self.expr(value)),
            Callee::Using(value) => format!("using ({})", self.expr(value)),
            Callee::Method(object, name) => format!("{}.{}", self.expr(object), self.name(*name)),
            Callee::New(value) => format!("new ({})", self.expr(value)),
        }
    }
}

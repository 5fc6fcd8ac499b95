//! Native function calls to the model.

use super::Reader;
use super::expression::Scope;
use super::spelling::{AGGREGATES, FUNCTIONS, TYPES, meaning, name_in, unquote_name};
use super::vocabulary::advice;
use crate::model::{
    Aggregate, Arithmetic, Expr, ExprKind, Function, Item, ItemId, LibraryFunction, Pattern, Rule,
    Span, Type, calendar, nearest,
};
use crate::read::syntax::{Fault, Syntax, Tree};
use crate::read::{build, suggestion};

/// How to call each function that takes more than plain values.
const USAGE: &[(&str, &str)] = &[
    ("blank", ""),
    ("today", ""),
    ("now", ""),
    ("random", ""),
    ("asked", "item"),
    ("answered", "value"),
    ("missing", "value"),
    ("holds", "condition"),
    ("own", "value"),
    ("if", "condition, then, otherwise"),
    ("coalesce", "value, …"),
    ("ratio", "number, number"),
    ("index", "loop"),
    ("code", "loop"),
    ("label", "loop"),
    ("any", "loop, condition"),
    ("all", "loop, condition"),
    ("sum", "loop, number"),
    ("join", "loop, text, 'separator'"),
    ("matches", "text, 'pattern'"),
    ("lookup", "'table', key"),
    ("spell", "number, 'type'"),
    ("cast", "number, 'type'"),
    ("unknown", "'name', …"),
];

/// A function's name, and the place of the whole call.
type Call<'t> = (&'t str, Span);

fn is_loop(item: &Item) -> bool {
    item.as_loop().is_some()
}

impl Reader<'_> {
    pub(super) fn call(
        &mut self,
        call: Call<'_>,
        arguments: &[Tree<'_>],
        scope: &Scope,
        expected: Type,
    ) -> Result<ExprKind, Fault> {
        let name = call.0;
        let names_loop =
            |first| self.named(first, scope, is_loop).is_ok_and(|id| is_loop(&self.form[id]));
        let only_of_loops = matches!(name, "any" | "all" | "sum" | "join");
        match (name, arguments) {
            ("count" | "min" | "max" | "any" | "all" | "sum" | "join", [first, ..])
                if only_of_loops || names_loop(first) || name == "count" && arguments.len() > 1 =>
            {
                self.aggregate(call, arguments, scope)
            }
            ("if", [condition, then, otherwise]) => {
                self.choose(condition, [then, otherwise], scope, expected)
            }
            ("coalesce", [_, ..]) => self.all(arguments, scope, expected).map(ExprKind::Coalesce),
            ("answered" | "missing" | "holds" | "own", [one]) => {
                self.of_one(name, one, scope, expected)
            }
            ("asked", [item]) => self.reference(item, scope, |_| true).map(ExprKind::Asked),
            ("index" | "code" | "label", [over]) => self.of_row(name, over, scope),
            _ if name.starts_with("unknown") => self.unknown(call, arguments, scope, expected),
            _ => self.of_values(call, arguments, scope),
        }
    }

    fn all(
        &mut self,
        trees: &[Tree<'_>],
        scope: &Scope,
        expected: Type,
    ) -> Result<Vec<Expr>, Fault> {
        trees.iter().map(|tree| self.lower(tree, scope, expected)).collect()
    }

    fn choose(
        &mut self,
        condition: &Tree<'_>,
        [then, otherwise]: [&Tree<'_>; 2],
        scope: &Scope,
        expected: Type,
    ) -> Result<ExprKind, Fault> {
        let condition = self.operand(condition, scope).into();
        let then = self.lower(then, scope, expected)?.into();
        Ok(ExprKind::If(condition, then, self.lower(otherwise, scope, expected)?.into()))
    }

    fn of_one(
        &mut self,
        name: &str,
        one: &Tree<'_>,
        scope: &Scope,
        expected: Type,
    ) -> Result<ExprKind, Fault> {
        let (operation, expected): (fn(_) -> _, _) = match name {
            "answered" => (ExprKind::Answered, Type::Text),
            "missing" => (ExprKind::Missing, Type::Text),
            "holds" => (ExprKind::Holds, Type::Bool),
            _ => (ExprKind::Own, expected),
        };
        self.lower(one, scope, expected).map(|one| operation(one.into()))
    }

    fn of_row(&mut self, name: &str, over: &Tree<'_>, scope: &Scope) -> Result<ExprKind, Fault> {
        let id = self.named(over, scope, |item| is_loop(item) || item.question().is_some())?;
        let is_filtered_question = Some(id) == scope.item && self.form[id].question().is_some();
        if name == "index" || !is_filtered_question {
            self.need_loop(id, over.span)?;
            self.need_rows(id, [self.form.roster(id)], scope, over.span)?;
        }
        Ok(match name {
            "index" => ExprKind::Index(id),
            "code" => ExprKind::Code(id),
            _ => ExprKind::Label(id),
        })
    }

    pub(super) fn need_loop(&self, id: ItemId, span: Span) -> Result<ItemId, Fault> {
        let message = || format!("`{}` is not a loop", self.form[id].name);
        is_loop(&self.form[id])
            .then_some(id)
            .ok_or_else(|| Fault::new(Rule::WrongType, span, message()))
    }

    /// `f(loop, value)`, with `join`'s separator and then a filter after it.
    fn aggregate(
        &mut self,
        call: Call<'_>,
        arguments: &[Tree<'_>],
        scope: &Scope,
    ) -> Result<ExprKind, Fault> {
        let first = &arguments[0];
        let over = self.named(first, scope, is_loop)?;
        self.need_loop(over, first.span).map_err(|fault| {
            fault.help(format!("name the loop first, as in `{}(person, age)`", call.0))
        })?;
        self.need_rows(over, self.form.rosters_around(over), scope, first.span)?;
        let (how, value, filter) = match (meaning(AGGREGATES, call.0), &arguments[1..]) {
            (Some(Aggregate::Count), []) => (Aggregate::Count, None, None),
            (Some(how), [value, filter @ ..]) if filter.len() < 2 => {
                (how, Some(value), filter.first())
            }
            (None, [value, separator, filter @ ..]) if filter.len() < 2 => {
                (Aggregate::Join(quoted(separator)?.to_owned()), Some(value), filter.first())
            }
            _ => return Err(misused(call, meaning(USAGE, call.0).unwrap_or("loop, value"))),
        };
        let inside = scope.inside(self.form.roster(over));
        let value = match (value, &how) {
            (None, _) => ExprKind::Bool(true).at(call.1),
            (Some(value), Aggregate::Count | Aggregate::Any | Aggregate::All) => {
                self.operand(value, &inside)
            }
            (Some(value), Aggregate::Join(_)) => self.lower(value, &inside, Type::Text)?,
            (Some(value), _) => self.numeric(value, &inside, Type::Number)?,
        };
        let filter = filter.map(|filter| self.operand(filter, &inside).into());
        Ok(ExprKind::Aggregate { how, over, value: value.into(), filter })
    }

    fn unknown(
        &mut self,
        call: Call<'_>,
        arguments: &[Tree<'_>],
        scope: &Scope,
        expected: Type,
    ) -> Result<ExprKind, Fault> {
        let stated = call.0.strip_prefix("unknown_").and_then(|ty| meaning(TYPES, ty));
        match (stated.or((call.0 == "unknown").then_some(expected)), arguments) {
            (Some(ty), [name, arguments @ ..]) => {
                let name = quoted(name)?.to_owned();
                Ok(ExprKind::Unknown {
                    name,
                    ty,
                    arguments: self.all(arguments, scope, Type::Number)?,
                })
            }
            (Some(_), []) => Err(misused(call, "'name', …")),
            (None, _) => Err(no_such_function(call)),
        }
    }

    fn of_values(
        &mut self,
        call: Call<'_>,
        arguments: &[Tree<'_>],
        scope: &Scope,
    ) -> Result<ExprKind, Fault> {
        let (name, span) = call;
        match (name, arguments) {
            ("blank", []) => Ok(ExprKind::Blank),
            ("today", []) => Ok(ExprKind::Today),
            ("now", []) => Ok(ExprKind::Now),
            ("random", []) => Ok(ExprKind::Random),
            ("date", [text]) => date_literal(text),
            ("ratio", [left, right]) => {
                let left = self.numeric(left, scope, Type::Number)?.into();
                let right = self.numeric(right, scope, Type::Number)?.into();
                Ok(ExprKind::Arithmetic(Arithmetic::Ratio, left, right))
            }
            ("round", [value, Tree { syntax: Syntax::Number(places, _), .. }]) => {
                let value = self.numeric(value, scope, Type::Number)?;
                Ok(build::round_to(Function::Round, value, *places, span).kind)
            }
            _ => {
                let (function, arguments) = self.function(call, arguments)?;
                self.apply(call, function, arguments, scope)
            }
        }
    }

    /// A function, and those of the arguments that are not part of it.
    fn function<'a, 't>(
        &self,
        call: Call<'_>,
        all: &'a [Tree<'t>],
    ) -> Result<(Function, &'a [Tree<'t>]), Fault> {
        let name = call.0;
        Ok(match (name, all) {
            ("matches", [_, pattern]) => {
                let compiled = Pattern::new(quoted(pattern)?).map_err(|error| {
                    Fault::broken(
                        pattern.span,
                        format!("this is not a regular expression: {error}"),
                    )
                });
                (Function::Matches(compiled?), &all[..1])
            }
            ("lookup", [table, _]) => {
                let name = quoted(table)?;
                let found = self.tables.get(name).ok_or_else(|| {
                    Fault::new(
                        Rule::BrokenReference,
                        table.span,
                        format!("there is no table `{name}`"),
                    )
                    .suggest(suggestion::among(
                        self.form.findings.len(),
                        name,
                        self.tables.keys().map(String::as_str),
                    ))
                });
                (Function::Lookup(found?.clone()), &all[1..])
            }
            ("spell", [_, ty]) => (Function::Spell(type_named(ty)?), &all[..1]),
            ("cast", [_, ty]) => (Function::Cast(type_named(ty)?), &all[..1]),
            _ => {
                let library = || LibraryFunction::named(&unquote_name(name)).map(Function::Library);
                let function = meaning(FUNCTIONS, name).or_else(library).ok_or_else(|| {
                    meaning(USAGE, name)
                        .map_or_else(|| no_such_function(call), |usage| misused(call, usage))
                });
                (function?, all)
            }
        })
    }

    fn apply(
        &mut self,
        call: Call<'_>,
        function: Function,
        trees: &[Tree<'_>],
        scope: &Scope,
    ) -> Result<ExprKind, Fault> {
        let signature = function.signature();
        if !signature.accepts(trees.len()) {
            let types = signature.parameters.iter().map(|ty| name_in(TYPES, ty));
            let usage: Vec<_> = types.chain(signature.variadic.then_some("…")).collect();
            return Err(misused(call, &usage.join(", ")));
        }
        let mut arguments: Vec<Expr> = Vec::new();
        for (position, tree) in trees.iter().enumerate() {
            let argument = match (signature.parameter(position), &arguments[..]) {
                (_, [list]) if function == Function::Selected => {
                    self.matched_with(list, tree, scope)
                }
                (ty @ (Type::Text | Type::Bool), _) => self.lower(tree, scope, ty),
                (ty, _) => self.numeric(tree, scope, ty),
            }?;
            let takes_codes = matches!(function, Function::Selected | Function::CountSelected);
            let is_question =
                argument.as_item().is_some_and(|id| self.form[id].question().is_some());
            let is_text = self.types.of(self.form, &argument) == Some(Type::Text);
            let wanted = match signature.parameter(position) {
                Type::Text if takes_codes && position == 0 && !is_text => "a question with choices",
                Type::Date if is_text => "a date",
                _ => "",
            };
            if is_question && !wanted.is_empty() {
                let message = format!("`{}` needs {wanted} here", call.0);
                return Err(Fault::new(Rule::WrongType, tree.span, message));
            }
            arguments.push(argument);
        }
        Ok(ExprKind::Call(function, arguments))
    }
}

fn quoted<'t>(tree: &'t Tree<'_>) -> Result<&'t str, Fault> {
    match &tree.syntax {
        Syntax::Text(text) => Ok(text),
        _ => Err(Fault::broken(tree.span, "expected a text in quotes here")),
    }
}

fn date_literal(tree: &Tree<'_>) -> Result<ExprKind, Fault> {
    let days = tree.literal().and_then(calendar::parse);
    days.map(ExprKind::Date).ok_or_else(|| {
        Fault::broken(tree.span, "this is not a date")
            .help("write `date('2020-01-31')`, `date(year, month, day)` or `parse_date(text)`")
    })
}

fn type_named(tree: &Tree<'_>) -> Result<Type, Fault> {
    let name = quoted(tree)?;
    meaning(TYPES, name).ok_or_else(|| {
        let possible: Vec<_> = TYPES.iter().map(|(name, _)| *name).collect();
        Fault::broken(tree.span, format!("there is no type `{name}`")).help(advice(name, &possible))
    })
}

fn misused((name, span): Call<'_>, usage: &str) -> Fault {
    Fault::broken(span, format!("`{name}` is given the wrong number of arguments"))
        .help(format!("write `{name}({usage})`"))
}

fn no_such_function((name, span): Call<'_>) -> Fault {
    let known = USAGE.iter().map(|entry| entry.0).chain(FUNCTIONS.iter().map(|entry| entry.0));
    let known = known.chain(LibraryFunction::all().map(|function| function.name));
    let fault = Fault::broken(span, format!("there is no function `{name}`"));
    match name {
        "true" | "false" => fault.help(format!("write `{name}` without brackets")),
        _ => fault.suggest(nearest(name, known)),
    }
}

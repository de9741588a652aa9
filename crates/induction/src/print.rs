//! Terms and formulas as text in the spec language, which reads back as the same terms.

use upto_lang::{DefId, Type};
use upto_number::{Abs, Function as F, IBig};
use upto_presburger::{Form, Formula, Shape, Unknown};
use upto_report::induction::Sort;

use crate::check::Theory;
use crate::check::terms::{Atom, Bodies, Fold, Head, Reduction};

/// How tightly the outermost operator of a text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    If,
    Iff,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Power,
    Whole,
}

struct Text(String, Binding);

impl Text {
    /// In brackets, unless it binds at least so tightly.
    fn at(self, least: Binding) -> String {
        if self.1 < least { format!("({})", self.0) } else { self.0 }
    }
}

impl Theory<'_> {
    pub fn print(&self, form: &Form) -> String {
        Printer { theory: self, indices: Vec::new() }.form(form).0
    }

    pub fn print_formula(&self, formula: Formula) -> String {
        Printer { theory: self, indices: Vec::new() }.formula(formula).0
    }

    /// A formula that can stand beside `and`.
    pub fn print_conjunct(&self, formula: Formula) -> String {
        Printer { theory: self, indices: Vec::new() }.formula(formula).at(Binding::And)
    }

    /// A value for a variable of this sort.
    pub fn print_as(&self, form: &Form, sort: Sort) -> String {
        Printer { theory: self, indices: Vec::new() }.value(form, sort == Sort::Truth)
    }

    /// An atom as the spec would write it, even if that is a truth value.
    pub fn print_atom(&self, atom: Unknown) -> String {
        Printer { theory: self, indices: Vec::new() }.atom(atom).0
    }

    /// Whether an atom stands for a truth value.
    pub fn is_truth(&self, atom: Unknown) -> bool {
        match &**self.terms.atom(atom) {
            Atom::Variable(_, sort) => *sort == Sort::Truth,
            Atom::Apply(Head::Call(id), _) => self.program.definitions[id.0].result == Type::Truth,
            Atom::Apply(Head::Defined(_), _) => true,
            _ => false,
        }
    }
}

struct Printer<'a, 'p> {
    theory: &'a Theory<'p>,
    /// The names of the indices of the folds around the term in hand.
    indices: Vec<(Unknown, String)>,
}

/// A coefficient, and what it multiplies.
type Summand = (IBig, Text);

impl Printer<'_, '_> {
    fn form(&mut self, form: &Form) -> Text {
        let (summands, constant) = self.summands(form);
        sum(summands, constant)
    }

    fn value(&mut self, form: &Form, is_truth: bool) -> String {
        if is_truth { self.is_positive(form).0 } else { self.form(form).0 }
    }

    fn is_positive(&mut self, form: &Form) -> Text {
        let [zero, one] = [0, 1].map(Form::constant);
        match self.theory.terms.as_atom(form).map(|atom| &**atom) {
            Some(Atom::If(test, branches)) if *branches == [one.clone(), zero.clone()] => self.formula(*test),
            Some(Atom::If(test, branches)) if *branches == [zero, one] => self.formula(!*test),
            _ => match form.as_constant() {
                Some(value) => Text((*value > IBig::ZERO).to_string(), Binding::Whole),
                None => self.inequality(&form.plus(-1), true),
            },
        }
    }

    /// The terms, with the largest first, and the constant. A remainder is spelt as one where that is shorter.
    fn summands(&mut self, form: &Form) -> (Vec<Summand>, IBig) {
        let terms = &self.theory.terms;
        let (mut rest, mut summands) = (form.clone(), Vec::new());
        for (atom, coefficient) in form.terms().iter().rev() {
            if let Atom::Apply(Head::Builtin(F::FloorDivide), parts) = &**terms.atom(*atom)
                && let Some(divisor) = parts[1].as_constant()
                && rest.coefficient(*atom) == coefficient
                && (coefficient % divisor).is_zero()
            {
                let multiple = -(coefficient / divisor);
                let without = rest.plus_times(&-&multiple, &parts[0].plus_times(&-divisor, &(*atom).into()));
                if without.terms().len() + 1 < rest.terms().len() {
                    summands.push((
                        multiple,
                        Text(format!("{} % {divisor}", self.form(&parts[0]).at(Binding::Power)), Binding::Product),
                    ));
                    rest = without;
                }
            }
        }
        let mut others = rest.terms().to_vec();
        others.sort_by_cached_key(|(atom, _)| std::cmp::Reverse(terms.size(&Form::from(*atom), 0).unwrap_or(0)));
        for (atom, coefficient) in others {
            summands.push((coefficient, self.number(atom)));
        }
        (summands, rest.constant_term().clone())
    }

    fn number(&mut self, atom: Unknown) -> Text {
        let text = self.atom(atom);
        if self.theory.is_truth(atom) { Text(format!("if {} then 1 else 0", text.0), Binding::If) } else { text }
    }

    fn atom(&mut self, unknown: Unknown) -> Text {
        let whole = |text| Text(text, Binding::Whole);
        let (head, arguments) = match &**self.theory.terms.atom(unknown) {
            Atom::Variable(name, _) => return whole(name.clone()),
            Atom::Index(_) | Atom::Open(_) => {
                return whole(
                    self.indices.iter().rfind(|(index, _)| *index == unknown).map_or("?", |(_, name)| name).into(),
                );
            }
            Atom::If(test, [then, otherwise]) => {
                return choice(self.formula(*test), self.form(then), self.form(otherwise));
            }
            Atom::Apply(head, arguments) => (head, arguments),
        };
        match head {
            Head::Call(id) => whole(self.call(*id, arguments)),
            Head::Defined(id) => whole(format!("defined({})", self.call(*id, arguments))),
            Head::Sign => Text(format!("(-1)^{}", self.form(&arguments[0]).at(Binding::Whole)), Binding::Power),
            Head::Term(recurrence) => match self.theory.terms.recurrences[*recurrence].function {
                Some(id) => whole(self.call(id, arguments)),
                None => whole(format!("fib({})", self.form(&arguments[0]).0)),
            },
            Head::Builtin(F::Multiply) => {
                let power = |alike: &[Form]| match (self.form(&alike[0]), alike.len()) {
                    (factor, 1) => factor.at(Binding::Power),
                    (factor, degree) => format!("{}^{degree}", factor.at(Binding::Whole)),
                };
                Text(arguments.chunk_by(PartialEq::eq).map(power).collect::<Vec<_>>().join("*"), Binding::Product)
            }
            Head::Builtin(function @ (F::FloorDivide | F::Power)) => {
                let [left, right] = [0, 1].map(|place| self.form(&arguments[place]).at(Binding::Whole));
                Text(
                    format!("{left}{}{right}", function.name()),
                    if *function == F::Power { Binding::Power } else { Binding::Product },
                )
            }
            Head::Builtin(function) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.form(argument).0).collect();
                whole(format!("{}({})", function.name(), arguments.join(", ")))
            }
            Head::Fold(fold) => whole(self.fold(fold, arguments)),
        }
    }

    fn call(&mut self, id: DefId, arguments: &[Form]) -> String {
        let definition = &self.theory.program.definitions[id.0];
        let argument = |(argument, ty): (&Form, &Type)| self.value(argument, *ty == Type::Truth);
        let arguments: Vec<_> = arguments.iter().zip(&definition.frame).map(argument).collect();
        if arguments.is_empty() {
            definition.name.clone()
        } else {
            format!("{}({})", definition.name, arguments.join(", "))
        }
    }

    fn fold(&mut self, fold: &Fold, ends: &[Form]) -> String {
        let [low, high] = [0, 1].map(|place| self.form(&ends[place]).at(Binding::Sum));
        let theory = self.theory;
        let inside = theory.terms.atoms_in(&fold.body, Bodies::Enter);
        let is_free = |name: &String| {
            let is_variable =
                |&atom: &Unknown| matches!(&**theory.terms.atom(atom), Atom::Variable(own, _) if own == name);
            !theory.program.vocabulary.has(name)
                && !inside.iter().any(is_variable)
                && self.indices.iter().all(|(_, own)| own != name)
        };
        let name = ["k", "j"]
            .into_iter()
            .map(String::from)
            .chain((1..).map(|number| format!("k{number}")))
            .find(is_free)
            .unwrap_or_default();
        self.indices.push((fold.index, name.clone()));
        let range = format!("for {name} in {low}..{high}");
        let text = match fold.reduction {
            Reduction::First => format!("first({name} {range} if {})", self.is_positive(&fold.body).at(Binding::Iff)),
            Reduction::Sum => format!("sum({} {range})", self.form(&fold.body).at(Binding::Iff)),
            Reduction::Product => format!("product({} {range})", self.form(&fold.body).at(Binding::Iff)),
            Reduction::Max => format!("max({} {range})", self.form(&fold.body).at(Binding::Iff)),
        };
        self.indices.pop();
        text
    }

    /// `form` against 0, with the largest term on the left. The second sign is for when that turns it round.
    fn comparison(&mut self, form: &Form, signs: [&str; 2]) -> Text {
        let (summands, constant) = self.summands(form);
        let is_turned = summands.first().is_some_and(|(coefficient, _)| *coefficient < IBig::ZERO);
        let sign = if is_turned { IBig::NEG_ONE } else { IBig::ONE };
        let (left, right): (Vec<_>, Vec<_>) =
            summands.into_iter().map(|(c, text)| (c * &sign, text)).partition(|(c, _)| *c > IBig::ZERO);
        let right = right.into_iter().map(|(c, text)| (-c, text)).collect();
        let [left, right] = [sum(left, IBig::ZERO), sum(right, -(constant * sign))].map(|side| side.at(Binding::Sum));
        Text(format!("{left} {} {right}", signs[usize::from(is_turned)]), Binding::Comparison)
    }

    /// `form >= 0`, or its negation.
    fn inequality(&mut self, form: &Form, is_plain: bool) -> Text {
        if let Some(atom) = form.plus(1).as_variable().filter(|&atom| self.theory.is_truth(atom)) {
            let text = self.atom(atom);
            return if is_plain { text } else { Text(format!("not {}", text.0), Binding::Not) };
        }
        let form = if is_plain { form.clone() } else { form.complement() };
        match form.terms().len() > 1 && *form.constant_term() == IBig::NEG_ONE {
            true => self.comparison(&form.plus(1), [">", "<"]),
            false => self.comparison(&form, [">=", "<="]),
        }
    }

    fn formula(&mut self, formula: Formula) -> Text {
        let formulas = &self.theory.terms.formulas;
        for (equation, sign) in [(formula, "=="), (!formula, "!=")] {
            if let Some(form) = formulas.as_equation(equation) {
                return self.comparison(&form, [sign; 2]);
            }
        }
        // Brackets on the left keep the tree as it is.
        let mut joined = |word, binding, [left, right]: [Formula; 2], tighter| {
            Text(format!("{} {word} {}", self.formula(left).at(binding), self.formula(right).at(tighter)), binding)
        };
        if let Some(parts) = formulas.conjuncts(formula) {
            return joined("and", Binding::And, parts, Binding::Not);
        }
        if let Some(parts) = formulas.conjuncts(!formula) {
            return joined("or", Binding::Or, parts.map(|part| !part), Binding::And);
        }
        match formulas.shape(formula) {
            Shape::Constant(truth) => Text(truth.to_string(), Binding::Whole),
            Shape::NonNegative(form, is_plain) => self.inequality(form, is_plain),
            Shape::Choice([left, right, otherwise]) if otherwise == !right => {
                joined("iff", Binding::Iff, [left, right], Binding::Or)
            }
            Shape::Choice([test, then, otherwise]) => {
                choice(self.formula(test), self.formula(then), self.formula(otherwise))
            }
        }
    }
}

fn choice(test: Text, then: Text, otherwise: Text) -> Text {
    Text(format!("if {} then {} else {}", test.at(Binding::Iff), then.at(Binding::Iff), otherwise.0), Binding::If)
}

fn sum(mut summands: Vec<Summand>, constant: IBig) -> Text {
    if summands.is_empty() {
        return Text(constant.to_string(), if constant < IBig::ZERO { Binding::Sum } else { Binding::Whole });
    }
    if summands.len() == 1 && summands[0].0.is_one() && constant.is_zero() {
        return summands.remove(0).1;
    }
    summands.sort_by_key(|(coefficient, _)| *coefficient < IBig::ZERO);
    let mut text = String::new();
    for (coefficient, factor) in summands {
        let is_first_and_negative = text.is_empty() && coefficient < IBig::ZERO;
        text += match (text.is_empty(), coefficient < IBig::ZERO) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        text += &match coefficient.abs() {
            size if size.is_one() => factor.at(if is_first_and_negative { Binding::Power } else { Binding::Product }),
            size if factor.0.contains(['/', '%']) => format!("{size}*{}", factor.at(Binding::Power)),
            size => format!("{size}*{}", factor.at(Binding::Product)),
        };
    }
    if !constant.is_zero() {
        text += &format!(" {} {}", if constant < IBig::ZERO { '-' } else { '+' }, constant.abs());
    }
    Text(text, Binding::Sum)
}

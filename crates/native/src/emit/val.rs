//! Values in compiled code: how they are passed to calls as words, and how branches join.

use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upto_lang::Leaf;
use upto_lang::TupleShaped;
use upto_lang::{Pattern, Relation, Type};
use upto_number::Number;

use super::lists::List;
use super::num::{Num, lcm};
use super::reals::Ball;
use super::{Emitter, Int};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Val {
    Truth(Value),
    Num(Num),
    /// A constant too long for a word. It can still be compared.
    Huge(Number),
    Real(Ball),
    Tuple(Vec<Val>),
    List(List),
}

impl From<Int> for Val {
    fn from(int: Int) -> Self {
        Self::Num(int.into())
    }
}

impl TupleShaped for Val {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::Tuple(parts)
    }

    fn as_tuple(&self) -> Option<&[Self]> {
        if let Self::Tuple(parts) = self { Some(parts) } else { None }
    }

    fn exact_leaf(&self) -> Option<upto_lang::Value> {
        if let Self::Huge(number) = self { Some(number.clone().into()) } else { None }
    }
}

impl Val {
    pub fn truth(&self) -> Value {
        match self {
            Self::Truth(value) => *value,
            _ => unreachable!("type checking lets only truth values come here"),
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Truth(_) => Type::Truth,
            Self::Num(_) | Self::Huge(_) | Self::Real(_) => Type::Number,
            Self::Tuple(parts) => Type::Tuple(parts.iter().map(Self::ty).collect()),
            Self::List(list) => list.item.clone().listed(),
        }
    }

    /// Where paths meet, a list passes as its address.
    fn as_passed(&self) -> Option<Num> {
        match self {
            Self::Num(num) => Some(*num),
            Self::List(list) => Some(list.address.into()),
            Self::Truth(_) | Self::Huge(_) | Self::Real(_) | Self::Tuple(_) => None,
        }
    }

    fn with_leaves(&self, leaves: &mut impl Iterator<Item = Val>) -> Val {
        match self {
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(|part| part.with_leaves(leaves)).collect()),
            _ => match (self, leaves.next().expect("values of one type have as many leaves")) {
                (Self::List(list), Self::Num(address)) => Self::List(List { address: address.whole, ..list.clone() }),
                (_, leaf) => leaf,
            },
        }
    }
}

/// Paths that will meet, each waiting in an empty block with its value.
#[derive(Default)]
pub(super) struct Join(Vec<(Block, Val)>);

/// The constant radicand and common denominator, if any, to which a number is brought on all the paths of a join.
struct Form {
    radicand: Option<Int>,
    over: Option<i128>,
}

impl Emitter<'_, '_> {
    /// Bails on a list with an item that is no 64-bit integer.
    pub(super) fn constant(&mut self, value: &upto_lang::Value) -> Option<Val> {
        let mut fits = true;
        let val = Val::lifted(value, &mut |leaf| match leaf {
            Leaf::Truth(truth) => Val::Truth(self.truth(truth)),
            Leaf::Number(number) => self.constant_num(number).map_or(Val::Huge(number.clone()), Val::Num),
            Leaf::List(list) => {
                let mut words = Vec::new();
                fits &= self.constant_words(list, &mut words).is_some();
                Val::List(List {
                    address: Int::constant(words.pop().unwrap_or(0).into()),
                    item: list.ty().item().clone(),
                })
            }
        });
        if fits { Some(val) } else { self.bail() }
    }

    pub(super) fn num(&mut self, val: &Val) -> Option<Num> {
        if let Val::Num(num) = val { Some(*num) } else { self.bail() }
    }

    pub(super) fn int(&mut self, val: &Val) -> Option<Int> {
        let num = self.num(val)?;
        Some(self.whole(num))
    }

    /// One word for each number, truth value and list. Bails on a number that is no integer.
    pub(super) fn words(&mut self, vals: &[Val]) -> Option<Vec<Int>> {
        let word = |leaf: &Val| match leaf {
            Val::Truth(truth) => Some(self.zero_or_one(*truth)),
            Val::List(list) => Some(list.address),
            _ => self.int(leaf),
        };
        vals.iter().flat_map(Val::leaves).map(word).collect()
    }

    pub(super) fn assemble(&mut self, ty: &Type, words: &mut impl Iterator<Item = Int>) -> Val {
        if let Type::Tuple(parts) = ty {
            return Val::Tuple(self.assemble_all(parts, words));
        }
        let word = words.next().expect("there is a word for each leaf of the type");
        if let Type::List(item) = ty {
            Val::List(List { address: word, item: (**item).clone() })
        } else if *ty == Type::Truth {
            let word = self.value(word);
            Val::Truth(self.b.ins().ireduce(I8, word))
        } else {
            word.into()
        }
    }

    pub(super) fn assemble_all(&mut self, types: &[Type], words: &mut impl Iterator<Item = Int>) -> Vec<Val> {
        types.iter().map(|ty| self.assemble(ty, words)).collect()
    }

    pub(super) fn assign(&mut self, pattern: &Pattern, val: Val) {
        val.assign(pattern, &mut self.frame);
    }

    pub(super) fn compare(&mut self, relation: Relation, left: &Val, right: &Val) -> Option<Value> {
        match (left, right) {
            (Val::Num(x), Val::Num(y)) if x.has_the_root_of(*y) => self.compare_nums(relation, *x, *y),
            (Val::Huge(x), Val::Huge(y)) => Some(self.truth(relation.admits(x.cmp(y)))),
            // A huge integer lies beyond every quotient of words, so its sign decides.
            (Val::Num(x), Val::Huge(y)) if x.is_rational() && y.is_integer() => {
                Some(self.truth(relation.admits(0.cmp(&y.signum()))))
            }
            (Val::Huge(x), Val::Num(y)) if y.is_rational() && x.is_integer() => {
                Some(self.truth(relation.admits(x.signum().cmp(&0))))
            }
            (Val::Truth(x), Val::Truth(y)) => {
                let differ = self.b.ins().bxor(*x, *y);
                Some(if relation == Relation::Equal { self.not(differ) } else { differ })
            }
            (Val::List(x), Val::List(y)) => {
                let equal = self.are_equal(x, y);
                Some(if relation == Relation::Equal { equal } else { self.not(equal) })
            }
            (Val::Tuple(xs), Val::Tuple(ys)) => {
                let mut equal = self.truth(true);
                for (x, y) in xs.iter().zip(ys) {
                    let here = self.compare(Relation::Equal, x, y)?;
                    equal = self.both(equal, here);
                }
                Some(if relation == Relation::Equal { equal } else { self.not(equal) })
            }
            _ => self.compare_reals(relation, left, right),
        }
    }

    /// Ends this path; it goes on where the join is merged.
    pub(super) fn arrive(&mut self, join: &mut Join, val: Val) {
        if val.leaves().iter().any(|leaf| matches!(leaf, Val::Huge(_))) {
            self.bail::<()>();
            return;
        }
        let block = self.block();
        self.jump(block);
        join.0.push((block, val));
    }

    /// Goes on where the paths meet, with the value of whichever was taken; `None` if no path arrived.
    pub(super) fn merge(&mut self, Join(mut arms): Join) -> Option<Val> {
        if arms.len() <= 1 {
            let (block, val) = arms.pop()?;
            self.enter(block);
            return Some(val);
        }
        let leaves: Vec<Vec<&Val>> = arms.iter().map(|(_, val)| val.leaves()).collect();
        let forms: Vec<Option<Form>> =
            (0..leaves[0].len()).map(|at| self.form(leaves.iter().map(|arm| arm[at]))).collect();
        let are_real: Vec<bool> =
            (0..forms.len()).map(|at| leaves.iter().any(|arm| matches!(arm[at], Val::Real(_)))).collect();
        let meeting = self.block();
        let mut bounds: Vec<Option<Int>> = Vec::new();
        let (mut waiting, mut types) = (Vec::new(), Vec::new());
        for ((block, _), leaves) in arms.iter().zip(&leaves) {
            self.enter(*block);
            let mut parts: Vec<Result<Int, Value>> = Vec::new();
            for ((leaf, form), &is_real) in leaves.iter().zip(&forms).zip(&are_real) {
                let ball = match (leaf, leaf.as_passed(), form) {
                    (Val::Real(ball), ..) => *ball,
                    (Val::Num(num), ..) if is_real => self.ball_of_num(*num),
                    (_, Some(num), Some(form)) => {
                        parts.extend(self.conform(num, form).map(Ok));
                        continue;
                    }
                    _ => {
                        parts.push(Err(leaf.truth()));
                        continue;
                    }
                };
                parts.extend([ball.middle, ball.radius].map(Err));
            }
            types = parts
                .iter()
                .map(|part| part.map_or_else(|value| self.b.func.dfg.value_type(value), |_| self.word))
                .collect();
            bounds.resize(parts.len(), None);
            for (bound, int) in bounds.iter_mut().zip(&parts).filter_map(|(bound, part)| Some((bound, part.ok()?))) {
                *bound = Some(bound.map_or(int, |old| Int {
                    low: old.low.min(int.low),
                    high: old.high.max(int.high),
                    ..old
                }));
            }
            let pause = self.block();
            self.jump(pause);
            waiting.push((pause, parts));
        }
        // Parts that are the same constant on every path need no block parameter.
        let varies = |bound: &Option<Int>| bound.is_none_or(|int| int.known().is_none());
        for (pause, parts) in waiting {
            self.enter(pause);
            let passed = parts.into_iter().zip(&bounds).filter(|(_, bound)| varies(bound));
            let args: Vec<Value> =
                passed.map(|(part, _)| part.map_or_else(|truth| truth, |int| self.value(int))).collect();
            self.jump_with(meeting, &args);
        }
        let mut parts = Vec::new();
        for (bound, ty) in bounds.iter().zip(types) {
            let value = varies(bound).then(|| self.b.append_block_param(meeting, ty));
            parts.push(Int { value, ..bound.unwrap_or(Int::constant(0)) });
        }
        self.enter(meeting);
        let mut parts = parts.into_iter();
        let mut next = || parts.next().expect("each leaf has its parts");
        let mut merged = forms.iter().zip(are_real).map(|(form, is_real)| match form {
            Some(form) => {
                let radicand = form.radicand.unwrap_or(Int::constant(0));
                Val::Num(Num { whole: next(), factor: next(), over: next(), radicand })
            }
            None if is_real => Val::Real(
                upto_number::real::Ball { middle: next(), radius: next() }
                    .map(|part| part.value.expect("floats are passed")),
            ),
            None => Val::Truth(next().value.expect("truth values are passed")),
        });
        Some(arms[0].1.with_leaves(&mut merged))
    }

    fn form<'v>(&self, leaves: impl Iterator<Item = &'v Val>) -> Option<Form> {
        let nums: Vec<Num> = leaves.map(Val::as_passed).collect::<Option<_>>()?;
        let radicand =
            nums.iter().filter(|num| !num.is_rational()).find_map(|num| num.radicand.known()).map(Int::constant);
        let over = nums.iter().try_fold(1, |common, num| lcm(common, num.over.known()?));
        Some(Form { radicand, over: over.filter(|&over| over < 1 << 16) })
    }

    fn conform(&mut self, mut num: Num, form: &Form) -> [Int; 3] {
        if num.radicand.known().is_none() || num.radicand.known() != form.radicand.and_then(Int::known) {
            self.require(num.factor, 0, 0);
            num.factor = Int::constant(0);
        }
        if let Some(over) = form.over {
            num = self.expand(num, Int::constant(over / num.over.low), Int::constant(over));
        }
        [num.whole, num.factor, num.over]
    }
}

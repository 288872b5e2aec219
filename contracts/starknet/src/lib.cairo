//! One contract holds every channel and referees every game. It has no owner and no upgrade key.

mod bytes;
mod changes;
mod channel;
mod contract;
mod machine;
mod offers;
mod program;
mod referee;
mod signatures;
mod signed;
mod terms;
mod vault;
mod wins;

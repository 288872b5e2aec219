//! Times ark-groth16 on circom files: `ark-driver CIRCUIT.r1cs WITNESS.wtns...`.
//! It gets the wires ready-made and the matrices built, so it pays for the proof alone.

use ark_bls12_381::{Bls12_381, Fr};
use ark_ff::{PrimeField, UniformRand};
use ark_groth16::{prepare_verifying_key, Groth16};
use ark_relations::r1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, LinearCombination,
    SynthesisError, SynthesisMode, Variable,
};
use std::{env, fs, time::Instant};

type Scheme = Groth16<Bls12_381>;
type Terms = Vec<(Fr, usize)>;

/// Reads the files as channelkit writes them: the header section first, then the body.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take(&mut self, size: usize) -> &[u8] {
        let (head, rest) = self.0.split_at(size);
        self.0 = rest;
        head
    }
    fn count(&mut self) -> usize {
        u32::from_le_bytes(self.take(4).try_into().unwrap()) as usize
    }
    fn element(&mut self) -> Fr {
        Fr::from_le_bytes_mod_order(self.take(32))
    }
    fn terms(&mut self) -> Terms {
        (0..self.count())
            .map(|_| {
                let wire = self.count();
                (self.element(), wire)
            })
            .collect()
    }
}

const SECTION_START: usize = 12;
const COUNTS_AT: usize = 12 + SECTION_START + 4 + 32;

struct Circuit {
    wires: usize,
    public: usize,
    constraints: Vec<[Terms; 3]>,
}

fn read_circuit(path: &str) -> Circuit {
    let data = fs::read(path).unwrap();
    let mut file = Reader(&data[COUNTS_AT..]);
    let (wires, public) = (file.count(), file.count() + file.count());
    file.take(4 + 8);
    let count = file.count();
    file.take(SECTION_START);
    let constraints = (0..count).map(|_| [file.terms(), file.terms(), file.terms()]).collect();
    Circuit { wires, public, constraints }
}

fn read_witness(path: &str) -> Vec<Fr> {
    let data = fs::read(path).unwrap();
    let mut file = Reader(&data[COUNTS_AT..]);
    let count = file.count();
    file.take(SECTION_START);
    (0..count).map(|_| file.element()).collect()
}

impl ConstraintSynthesizer<Fr> for &Circuit {
    fn generate_constraints(self, system: ConstraintSystemRef<Fr>) -> Result<(), SynthesisError> {
        let unknown = || Err(SynthesisError::AssignmentMissing);
        let mut variables = vec![Variable::One];
        for wire in 1..self.wires {
            variables.push(if wire <= self.public {
                system.new_input_variable(unknown)?
            } else {
                system.new_witness_variable(unknown)?
            });
        }
        let sum = |terms: &Terms| {
            LinearCombination(terms.iter().map(|&(k, wire)| (k, variables[wire])).collect())
        };
        for [a, b, c] in &self.constraints {
            system.enforce_constraint(sum(a), sum(b), sum(c))?;
        }
        Ok(())
    }
}

fn main() -> Result<(), SynthesisError> {
    let paths: Vec<String> = env::args().skip(1).collect();
    let circuit = read_circuit(&paths[0]);
    let rng = &mut ark_std::test_rng();
    let key = Scheme::generate_random_parameters_with_reduction(&circuit, rng)?;
    let prepared = prepare_verifying_key(&key.vk);
    let system = ConstraintSystem::new_ref();
    system.set_mode(SynthesisMode::Setup);
    circuit.generate_constraints(system.clone())?;
    system.finalize();
    let matrices = system.to_matrices().unwrap();

    let (mut proving, mut verifying) = (vec![], vec![]);
    for wires in paths[1..].iter().map(|path| read_witness(path)) {
        let (r, s) = (Fr::rand(rng), Fr::rand(rng));
        let (inputs, rows) = (circuit.public + 1, circuit.constraints.len());
        let start = Instant::now();
        let proof = Scheme::create_proof_with_reduction_and_matrices(
            &key, r, s, &matrices, inputs, rows, &wires,
        )?;
        proving.push(start.elapsed().as_secs_f64());
        let start = Instant::now();
        assert!(Scheme::verify_proof(&prepared, &proof, &wires[1..inputs])?);
        verifying.push(start.elapsed().as_secs_f64());
    }
    println!("{{\"prove\": {proving:?}, \"verify\": {verifying:?}}}");
    Ok(())
}

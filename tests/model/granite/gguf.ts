import { writeFile } from "node:fs/promises";

export interface Tensor {
  name: string;
  /** Rows first, as PyTorch gives it. */
  shape: number[];
  type: "f32" | "bf16";
  bytes: Buffer;
}

/** A metadata value, encoded with its type. */
export type Value = Buffer;

const VERSION = 3;
const ALIGNMENT = 32;
const TENSOR_TYPES = { f32: 0, bf16: 30 };
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];

const u32 = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
const u64 = (...numbers: number[]) => Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);
const sized = (text: string) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padding = (length: number) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);

export const whole = (number: number): Value => u32(UINT32, number);
export const real = (number: number): Value =>
  Buffer.concat([u32(FLOAT32), Buffer.from(Float32Array.of(number).buffer)]);
export const text = (value: string): Value => Buffer.concat([u32(STRING), sized(value)]);
export const texts = (values: string[]): Value =>
  Buffer.concat([u32(ARRAY, STRING), u64(values.length), ...values.map(sized)]);
export const wholes = (values: number[]): Value =>
  Buffer.concat([u32(ARRAY, INT32), u64(values.length), Buffer.from(Int32Array.from(values).buffer)]);

/** Writes the format that Ollama reads: github.com/ggml-org/ggml/blob/master/docs/gguf.md. */
export async function writeGguf(file: string, metadata: Record<string, Value>, tensors: Tensor[]) {
  const entries = Object.entries(metadata);
  let offset = 0;
  const directory = tensors.flatMap(({ name, shape, type, bytes }) => {
    const start = offset;
    offset += bytes.length + padding(bytes.length).length;
    return [sized(name), u32(shape.length), u64(...shape.toReversed()), u32(TENSOR_TYPES[type]), u64(start)];
  });
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    u32(VERSION),
    u64(tensors.length, entries.length),
    ...entries.flatMap(([key, value]) => [sized(key), value]),
    ...directory,
  ]);
  const parts = [header, ...tensors.map(({ bytes }) => bytes)];
  await writeFile(
    file,
    parts.flatMap((part) => [part, padding(part.length)]),
  );
}

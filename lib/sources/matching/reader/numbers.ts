export function isQuantity(text: string): boolean {
  return /^-?\d[\d_,]*(\.\d+)?( ?\p{L}+)?$/u.test(text.trim());
}

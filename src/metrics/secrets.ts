export { redactLines } from '../redaction/redact.ts';

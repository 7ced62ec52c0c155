import type { ErrorReasonJson } from "../generated/cardtable/v1/errors_pb.js";

/**
 * Why a call failed: one of the server's reasons, or one of two from the SDK.
 * `UNREACHABLE` means that no answer came, and `BAD_RESPONSE` that it was not cardtable's.
 */
export type ErrorReason =
  Exclude<ErrorReasonJson, "ERROR_REASON_UNSPECIFIED"> | "UNREACHABLE" | "BAD_RESPONSE";

/** A failed call. `message` is written for people, and `reason` for programs. */
export class CardtableError extends Error {
  override readonly name = "CardtableError";
  /** The facts that came with the reason. */
  metadata: Record<string, string> = {};
  /** How long the server or a proxy asked its client to wait, if it did. */
  retryAfterMs?: number;

  constructor(
    message: string,
    readonly reason: ErrorReason,
    /** The status's name, such as `FAILED_PRECONDITION`. */
    readonly status: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** Whether the same call, with the same request id, may yet succeed. */
  get retryable(): boolean {
    return this.status === "UNAVAILABLE" || this.retryAfterMs !== undefined;
  }
}

/** A `google.rpc.Status`. REST names the status, and the socket gives only its gRPC code. */
export interface Status {
  code: number;
  status?: string;
  message: string;
  details?: { reason?: ErrorReason; metadata?: Record<string, string>; retryDelay?: string }[];
}

const STATUS_NAMES =
  `OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS
  PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED
  INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED`.split(/\s+/);

export function errorFromStatus({ code, status, message, details = [] }: Status): CardtableError {
  const info = details.find((detail) => detail.reason);
  const delay = details.find((detail) => detail.retryDelay)?.retryDelay;
  const name = status ?? STATUS_NAMES[code] ?? "UNKNOWN";
  const error = new CardtableError(message, info?.reason ?? "BAD_RESPONSE", name);
  error.metadata = info?.metadata ?? {};
  if (delay) error.retryAfterMs = milliseconds(delay);
  return error;
}

// A proxy's timeouts, rate limit and failures to reach the server. 520 and up are Cloudflare's.
const GATEWAY_FAILURES = [408, 429, 502, 503, 504, 520, 521, 522, 523, 524];

/** The error in a response's body, which may have come from a proxy instead of the server. */
export function errorFromBody(text: string, httpStatus: number, headers?: Headers): CardtableError {
  try {
    const error = errorFromStatus(JSON.parse(text).error);
    if (error.reason !== "BAD_RESPONSE") return error;
  } catch {
    // Not the server's shape, so the HTTP status is all there is to go by.
  }
  if (!GATEWAY_FAILURES.includes(httpStatus)) return badResponse(httpStatus);
  const error = unreachable(new Error(`A gateway answered with HTTP ${httpStatus}.`));
  error.retryAfterMs = headers && retryAfter(headers);
  return error;
}

/** `Retry-After` is seconds or a date. A date goes by the sender's clock, where that is known. */
function retryAfter(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  const wait = Date.parse(value) - (Date.parse(headers.get("date") ?? "") || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

export function unreachable(cause: unknown): CardtableError {
  return new CardtableError("The server did not answer.", "UNREACHABLE", "UNAVAILABLE", { cause });
}

export function badResponse(httpStatus: number): CardtableError {
  const message = `The answer (HTTP ${httpStatus}) is not cardtable's. Check the server's URL.`;
  return new CardtableError(message, "BAD_RESPONSE", "UNKNOWN");
}

export function parseJson<T>(text: string, httpStatus: number): T {
  try {
    return JSON.parse(text);
  } catch {
    throw badResponse(httpStatus);
  }
}

/** Reads a protobuf duration, such as `1.5s`. */
export function milliseconds(duration: string): number {
  return Number.parseFloat(duration) * 1000 || 0;
}

/** A failure that a tool describes for the model. Any other exception's text is kept from it, as is `cause`, which is logged. */
export class ReportedError extends Error {}

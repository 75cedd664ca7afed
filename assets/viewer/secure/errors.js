/** @typedef {'bad-link' | 'insecure' | 'unreachable' | 'offline' | 'refused' | 'busy'} Reason */

/** Why no channel came about: `reason` is for the program, `message` for the user. */
export class ConnectError extends Error {
  /**
   * @param {Reason} reason
   * @param {string} message
   */
  constructor(reason, message) {
    super(message);
    this.name = 'ConnectError';
    this.reason = reason;
  }
}

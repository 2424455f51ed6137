// Piscina would load an ES module with require(), and ending a worker in the middle of that aborts Node 20.
exports.default = import('./lane.ts').then((lane) => lane.default);

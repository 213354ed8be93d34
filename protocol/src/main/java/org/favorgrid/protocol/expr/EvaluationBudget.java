package org.favorgrid.protocol.expr;

/** Counts the steps of many evaluations, so that their sum is bounded as well as each one. Once it has run out, all are errors. */
public final class EvaluationBudget {
    private final double most;
    private double spent;
    private long evaluations;

    public EvaluationBudget(double most) {
        this.most = most;
    }

    public boolean hasRunOut() {
        return spent >= most;
    }

    /** How many evaluations it has ever paid for. */
    public long evaluations() {
        return evaluations;
    }

    public void reset() {
        spent = 0;
    }

    void add(double steps) {
        spent += steps;
        evaluations++;
    }
}

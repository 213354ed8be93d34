package org.favorgrid.protocol.expr;

/** Counts the steps of many evaluations, so that their sum is bounded as well as each one. Once it has run out, all are errors. */
public final class EvaluationBudget {
    private final double most;
    private double spent;

    public EvaluationBudget(double most) {
        this.most = most;
    }

    public boolean hasRunOut() {
        return spent >= most;
    }

    public void reset() {
        spent = 0;
    }

    void add(double steps) {
        spent += steps;
    }
}

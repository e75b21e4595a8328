package drivers;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.Range;
import offramp.model.compute.Discipline;
import offramp.model.compute.Processor;
import offramp.model.workload.Control;
import offramp.model.workload.Part;
import offramp.model.workload.Task;
import offramp.model.workload.TaskType;

/** A processor on its own, whose parts are made from plain numbers and known by any name. */
public final class Jobs {
  private final SplittableRandom random = new SplittableRandom(0);
  private final List<Object> names = new ArrayList<>();
  private Processor processor;

  public Jobs on(boolean reserved, double gips, int cores) {
    processor = (reserved ? Discipline.RESERVED : Discipline.SHARED).newProcessor(gips, cores);
    return this;
  }

  public void submit(Object name, double lengthGi, double arrivalS) {
    submitWeighted(name, lengthGi, arrivalS, 1);
  }

  public void submitWeighted(Object name, double lengthGi, double arrivalS, double weight) {
    Range any = new Range(1, 1);
    TaskType kind =
        new TaskType(0, any, any, new Range(lengthGi, lengthGi), null, any, 1, 0, new double[4]);
    Task task = new Task(names.size(), 0, kind, arrivalS, random, random);
    task.controls = task.controls.clone();
    task.controls[Control.COMPUTE.ordinal()] = weight;
    names.add(name);
    processor.submit(new Part(task, 0, 1, null, null), arrivalS);
  }

  public double nextFinishS() {
    return processor.nextFinishS();
  }

  public Object finishNext() {
    return names.get(processor.finishNext().task.id);
  }
}

from .dataset import Dataset as Dataset
from .load import load_dataset as load_dataset
from .read import read_dataset as read_dataset
